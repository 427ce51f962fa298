"""Read text as people type and paste it."""

import re
import unicodedata

MAX_CHARACTERS = 100_000
MAX_SIDE = 100  # Rows or columns of a board.
QUOTES = "\"'“”‘’`"
WRAPPING = "[](){}" + QUOTES  # Brackets and quotes that come along when text is copied.
MARKS = dict.fromkeys("Xx×✕", "X") | dict.fromkeys("Oo○◯", "O") | dict.fromkeys("._-·", ".")


def decode(data: bytes) -> str:
    """A text file's contents, however Notepad, PowerShell or an older editor saved it."""
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def clean(text: str, tab: str = " ") -> str:
    """The text with plain spaces, newlines and minus signs, and nothing invisible."""
    if not isinstance(text, str):
        raise TypeError(f"expected text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    return "\n".join("".join(map(_plain, line)) for line in text.replace("\t", tab).splitlines())


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf":  # A byte-order mark, a zero-width space, a soft hyphen.
        return ""
    if category == "Pd" or character == "−":
        return "-"
    if "！" <= character <= "～" or character == "…":  # Full-width forms; autocorrected dots.
        return unicodedata.normalize("NFKC", character)
    return " " if character.isspace() else character


def read_grid(text: str, rows: int, cols: int) -> list[str]:
    """The rows of a board diagram, top first, as strings of X, O and full stops."""
    text = clean(text, tab="|")  # A spreadsheet's cells are pasted with tabs between them.
    text = re.sub("[│┃║]", "|", text.translate(dict.fromkeys(map(ord, WRAPPING))))
    lines = [line for line in re.split("[\n/]", text) if line.strip()]
    if len(lines) == 1 and rows > 1:  # The whole board on one line.
        lines = re.findall("[^ |,;]+", lines[0])
        if len(lines) in (1, rows * cols):
            cells = "".join(lines)
            lines = [cells[i : i + cols] for i in range(0, len(cells), cols)]
    numbering = ["".join(map(str, range(first, first + cols))) for first in (0, 1)]
    grid = [_cells(line, cols) for line in lines if not _is_ruling(line)]
    grid = [row for row in grid if row not in numbering]
    if len(grid) > rows:  # Lines of dashes can be empty rows or rulings; here they are too many.
        grid = [row for row in grid if len(row) == cols or row.strip("-_:")]
    if len(grid) > rows:
        grid = [row for row in grid if row.strip("-")]
    for number, row in enumerate(grid, 1):
        for place, mark in enumerate(row, 1):
            if mark not in MARKS:
                raise ValueError(f"row {number}, cell {place}: {mark!r} is not X, O or . for empty")
        if len(row) != cols:
            raise ValueError(f"row {number} has {len(row)} cells, but the board has {cols} columns")
    if len(grid) != rows:
        raise ValueError(f"the diagram has {len(grid)} rows, but the board has {rows}")
    grid = ["".join(MARKS[mark] for mark in row) for row in grid]
    crosses, noughts = ("".join(grid).count(mark) for mark in "XO")
    if crosses - noughts not in (0, 1):
        raise ValueError(f"impossible position: X moves first, yet X has {crosses} and O {noughts}")
    return grid


def _is_ruling(line: str) -> bool:
    return bool(re.fullmatch("[-+=| ─-╿]*", line) and re.search("[+=─-╿]", line))


def _cells(line: str, cols: int) -> str:
    """One row's marks. Between grid lines, a blank is an empty cell."""
    boxes = [box.strip() or "." for box in line.split("|")]
    if len(boxes) == cols + 2 and boxes[0] == boxes[-1] == ".":
        boxes = boxes[1:-1]
    if len(boxes) == cols > 1 and all(len(box) == 1 for box in boxes):
        return "".join(boxes)
    return re.sub("[ |,;]", "", line)


def read_numbers(text: str, what: str, *, single_digits: bool = True) -> list[int]:
    """The numbers of "4453", "4 4 5 3" or "[4, 4, 5, 3]". `what` names one in errors."""
    text = clean(text).strip().strip(WRAPPING)
    tokens = re.findall(r"[^\s,;|]" if single_digits else r"[^\s,;|]+", text)
    for place, token in enumerate(tokens, 1):
        if not re.fullmatch("[0-9]{1,9}", token):
            raise ValueError(f"{what} number {place} is {token[:20]!r}, which is not a number")
    return [int(token) for token in tokens]
