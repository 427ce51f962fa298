"""Trees and boards as people type them, so that the rules need not hold any parsing."""
