"""Trees as textbooks and exams set them: their conventions, unknowns and given counts."""
