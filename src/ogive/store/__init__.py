"""A study's append-only SQLite store."""
