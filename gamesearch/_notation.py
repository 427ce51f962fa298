"""Numbers and moves as a textbook prints them."""

from fractions import Fraction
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


def odds(p: float) -> str:
    fraction = Fraction(p).limit_denominator(36)
    return str(fraction) if abs(fraction - p) < 1e-12 and abs(round(p, 2) - p) > 1e-9 else num(p)


def plural(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def action_name(action: object) -> str:
    return str(action).replace(", ", ",").strip("()")[:12]
