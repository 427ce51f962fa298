"""Exercise checks and practice for students; exams and assignments are in the command."""

from .checking import check
from .exam import practice

__all__ = ["check", "practice"]
