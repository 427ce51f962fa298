"""Read a typed game tree."""

import re
from typing import Any, NoReturn

from ..tree_nodes import MAX_NESTING, Chance, Max, Min
from .text import QUOTES, clean

BRACKETS = dict(zip("([{<⟨〈", ")]}>⟩〉", strict=True))
NAMES = {"max": Max, "min": Min, "chance": Chance}
PREFIX = re.compile(rf"^[\s{QUOTES}]*(?:\w+ *=[\s{QUOTES}]*)?")  # Copied from code, or a shell.
TOKEN = re.compile(
    r"(?P<number>(?:[-+] *+)?(?>∞|inf(?:inity)?|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
    r"(?:/[0-9]+| ?%)?))(?![-+\w.∞/%])|#.*|[-+\w.∞/%]+|\S",
    re.IGNORECASE,
)


class TreeReader:
    """A recursive-descent reader. Each error gives a line and a column."""

    def __init__(self, text: str) -> None:
        self.text = clean(text)
        start, end = len(PREFIX.findall(self.text)[0]), len(self.text.rstrip(QUOTES + ". \n"))
        self.tokens = [t for t in TOKEN.finditer(self.text, start, end) if t[0][0] != "#"][::-1]

    def read(self) -> Any:
        """The tree as nested lists. The outermost brackets are optional."""
        if not self.tokens:
            raise ValueError("the tree is empty: try ((3 12 8) (2 4 6) (14 5 2))")
        items = self.items(None, 0)
        return items[0] if len(items) == 1 else items

    def items(self, opener: re.Match[str] | None, level: int) -> list[Any]:
        """Everything up to the bracket that closes `opener`, or to the end of the text."""
        items: list[Any] = []
        run = []  # The first token of each item, and the separators between them.
        while self.tokens and not (opener and self.tokens[-1][0] == BRACKETS[opener[0]]):
            run.append(token := self.tokens.pop())
            if token[0] not in (",", ";"):
                items.append(self.item(token, level))
            elif len(run) == 1 or run[-2][0] in (",", ";"):
                self.fail(token, f"a value is missing before this {token[0]!r}")
        if opener and not self.tokens:
            self.fail(opener, f"this {opener[0]!r} is never closed")
        if opener and not items:
            self.fail(opener, "these brackets are empty")
        self.refuse_decimal_commas(run)
        if opener:
            self.tokens.pop()
        return items

    def item(self, token: re.Match[str], level: int) -> Any:
        if level > MAX_NESTING:
            self.fail(token, f"a tree is limited to {MAX_NESTING} levels")
        following = self.tokens[-1][0] if self.tokens else ""
        if token["number"] and following == ":" and len(self.tokens) > 1:  # probability: child
            self.tokens.pop()
            return {self.number(token): self.item(self.tokens.pop(), level + 1)}
        if token["number"]:
            return self.number(token)
        if token[0] in BRACKETS:
            return self.node(token, None, self.items(token, level + 1))
        if token[0].lower() in NAMES and following in BRACKETS:
            items = self.items(self.tokens.pop(), level + 1)
            return self.node(token, NAMES[token[0].lower()], items)
        if token[0] in BRACKETS.values():
            self.fail(token, f"this {token[0]!r} has no opening bracket to match")
        self.fail(
            token, f"expected a number, a bracket, Max(, Min( or Chance(, not {token[0][:20]!r}"
        )

    def node(self, token: re.Match[str], kind: type | None, items: list[Any]) -> Any:
        weighted = [isinstance(item, dict) for item in items]
        if all(weighted) and kind in (None, Chance):
            return Chance(*(item.popitem() for item in items))
        if any(weighted):
            self.fail(token, "give a probability to every child of a chance node, and to no other")
        return kind(*items) if kind else items

    def number(self, token: re.Match[str]) -> float:
        text = token[0].replace(" ", "").replace("∞", "inf")
        if re.match("[-+]?0[0-9]", text):
            self.fail(token, f"{text[:20]!r} is ambiguous: write 1000 for 1,000 and 1.05 for 1,05")
        top, _, bottom = text.replace("%", "/100").partition("/")
        if len(text) > 40 or (bottom and not int(bottom)):
            self.fail(token, f"{text[:20]!r} is too long or divides by zero")
        if bottom:
            return float(top) / int(bottom)
        return int(top) if top.lstrip("+-").isdigit() else float(top)

    def refuse_decimal_commas(self, run: list[re.Match[str]]) -> None:
        """(1,5 2,5) may be two numbers or four. (1,5) and (1,5,2,5) are plain lists."""
        commas = [token for token in run[:-1] if token[0] == ","]
        if commas and all(token["number"] or token[0] in ",;" for token in run):
            groups = re.split(r"[\s;]+", self.text[run[0].start() : run[-1].end()].rstrip(",;"))
            if len(groups) > 1 and all(re.fullmatch(r"[-+]?\d+(,\d+)?", g) for g in groups):
                self.fail(commas[0], "is this a decimal comma? Write 1.5, or use one separator")

    def fail(self, token: re.Match[str], problem: str) -> NoReturn:
        lines = self.text[: token.start()].split("\n")
        raise ValueError(f"line {len(lines)}, column {len(lines[-1]) + 1}: {problem}")
