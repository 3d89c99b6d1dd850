"""Puzzles too large for the head, behind a program in a terminal."""

from ogive.families.constraints_shell.family import ConstraintsShell

__all__ = ["ConstraintsShell"]
