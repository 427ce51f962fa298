"""Numbers as a textbook prints them."""

from math import isinf


def num(value: float | None) -> str:
    """Three or four figures, a real minus sign, ∞, and a question mark if unknown."""
    if value is None:
        return "?"
    if value != value:
        return "NaN"
    if isinf(value):
        text = "∞"
    else:
        exact = abs(value) < 1e7 and (value == int(value) or abs(value) >= 1000)
        text = f"{abs(value):.0f}" if exact else f"{round(abs(value), 9):.{3 + (abs(value) > 10)}g}"
    return "−" + text if value < 0 and text != "0" else text
