"""Whatever turns the visible history into a move."""
