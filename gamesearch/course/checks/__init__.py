"""Check an answer to an exercise, and gather evidence of where it goes wrong."""
