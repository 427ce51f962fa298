"""Small edits of an answer's own source, and the search for one that mends it."""
