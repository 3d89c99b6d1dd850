"""Isolation for a player's commands."""
