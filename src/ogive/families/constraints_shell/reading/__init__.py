"""Reads a player's commands and programs without running them, in time linear in their length."""
