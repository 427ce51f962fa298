"""What a searcher checks before it trusts a game or a setting, so that it can read cleanly."""
