"""What an instructor makes from the course: assignments, exams, and copies of the lessons."""
