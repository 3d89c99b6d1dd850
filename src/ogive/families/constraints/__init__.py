"""Puzzles that may have no solution."""

from ogive.families.constraints.family import Constraints

__all__ = ["Constraints"]
