"""The checks of the course's own exercises: their cases, and their oracles."""
