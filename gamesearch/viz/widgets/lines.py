"""Step through the lines that a function ran."""

from collections.abc import Sequence
from typing import Any

from ..stories.lines import Line, LineStory
from .stepper import Stepper


def step_lines(lines: Sequence[Line], subject: Any) -> Stepper:
    return LineStepper(LineStory(lines, subject))


class LineStepper(Stepper):
    _title, _stage_height, _side = "Your code, line by line", 330, "46%"
