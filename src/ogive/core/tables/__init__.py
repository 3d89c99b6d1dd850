"""Reads a user's table, of results or of questions, without saying what its columns mean."""
