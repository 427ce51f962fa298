"""Source code and tables, as HTML that follows JupyterLab's theme."""

import inspect
import linecache
from functools import lru_cache
from html import escape
from textwrap import dedent
from types import CodeType
from typing import Any

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from .._notation import num
from . import style
from .panel import PLAIN

PRE = "margin:0;padding:.4em;overflow-x:auto;white-space:pre;font:.95em/1.35 monospace"
MARK = "background:rgba(230,159,0,.35);font-weight:bold"


class Html:
    """Something that a notebook shows as HTML, and a terminal as text."""

    def __init__(self, html: str, text: str) -> None:
        self.html, self.text = html, text

    def _repr_html_(self) -> str:
        size = ' style="zoom:1.4"' if style.zoom > 1 else ""
        return f'<div class="{PLAIN}"{size}>{self.html}</div>'

    def __repr__(self) -> str:
        return self.text


@lru_cache(maxsize=64)
def _coloured(source: str) -> list[str]:
    return highlight(source, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)).splitlines()


def _source(code: CodeType) -> str:
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    return dedent("".join(inspect.getblock(lines))) if lines else ""


def show_source(thing: Any, *parts: str) -> Html:
    """The real source of a function or class, or just of its named inner functions or methods."""
    thing, sources = inspect.unwrap(thing), []
    inner = getattr(getattr(thing, "__code__", None), "co_consts", ())
    for part in parts:
        code = next((c for c in inner if isinstance(c, CodeType) and c.co_name == part), None)
        if code is None and not hasattr(thing, part):
            raise ValueError(f"{thing.__name__} has no part called {part!r}")
        sources.append(_source(code or inspect.unwrap(getattr(thing, part)).__code__))
    source = "\n".join(sources) or dedent(inspect.getsource(thing))
    body = "\n".join(_coloured(source))
    return Html(f'<div class="highlight"><pre style="{PRE}">{body}</pre></div>', source)


def running_line(code: CodeType | None, line: int, height: int = 11) -> str:
    """The lines of a function around `line`, which is marked."""
    if code is None or not (lines := _coloured(_source(code))) or not any(lines):
        return "<i>This searcher's source is not available.</i>"
    current = line - code.co_firstlineno
    first = max(0, min(current - height // 2, len(lines) - height))
    shown = [
        f'<span style="{MARK}">▶ {text}</span>' if number == current else f"  {text}"
        for number, text in list(enumerate(lines))[first : first + height]
    ]
    body = "\n".join(shown + [" "] * (height - len(shown)))
    return f'<div class="highlight {PLAIN}"><pre style="{PRE}">{body}</pre></div>'


def show_table(rows: Any) -> Html:
    """A table from dicts, one a row, or from a DataFrame."""
    if hasattr(rows, "to_dict"):
        rows = rows.reset_index(drop=rows.index.name is None).to_dict("records")
    rows = list(rows)
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [list(map(str, names))] + [[_cell(row.get(name)) for name in names] for row in rows]
    head, *body = (
        "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in line) + "</tr>"
        for tag, line in zip(["th"] + ["td"] * len(rows), cells, strict=True)
    )
    html = f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"
    return Html(html, "\n".join(" | ".join(line) for line in cells))


def _cell(value: Any) -> str:
    if value is None or value != value:
        return ""
    if type(value) is int or (isinstance(value, float) and 1000 <= abs(value) < 1e15):
        return f"{round(value):,}".replace("-", "−")
    return num(value) if isinstance(value, float) else str(value)
