"""Pictures as data: every position and label is decided here, with no drawing library."""
