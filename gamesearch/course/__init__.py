"""Exercise checks and practice for students; exams and assignments are in the command."""

from .checks.checking import check
from .checks.exercise import Exercise
from .worksheets.practice import practice

__all__ = ["Exercise", "check", "practice"]
