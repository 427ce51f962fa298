"""Text that a notebook shows as HTML."""

from base64 import b64encode
from html import escape

from IPython.display import display

from .. import style

PLAIN = "tex2jax_ignore mathjax_ignore"  # Keeps MathJax away from a user's dollar signs.


class Html:
    """Something that a notebook shows as HTML, and a terminal as text."""

    def __init__(self, html: str, text: str) -> None:
        self.html, self.text = html, text

    def _repr_html_(self) -> str:
        size = ' style="zoom:1.4"' if style.zoom > 1 else ""
        return f'<div class="{PLAIN}"{size}>{self.html}</div>'

    def __repr__(self) -> str:
        return self.text


def show_note(text: str, picture: bytes) -> None:
    """Show a few lines of plain text, and a picture if there is one."""
    lines = "".join(f"<div>{escape(line)}</div>" for line in text.splitlines())
    display(Html(lines, text))
    if picture:
        display({"image/png": b64encode(picture).decode()}, raw=True)
