"""Puzzles that may have no solution, played with three actions."""

from ogive.families.constraints.family import Constraints

__all__ = ["Constraints"]
