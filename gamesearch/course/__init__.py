"""Exercise checks and practice for students; exams and assignments are in the command."""

from .checking import check
from .worksheet import practice

__all__ = ["check", "practice"]
