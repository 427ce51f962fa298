"""The searchers, one to a file. Import them from `gamesearch`."""
