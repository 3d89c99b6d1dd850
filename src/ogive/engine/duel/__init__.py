"""Plays a new player against an old one on the same cases, until there is a verdict."""
