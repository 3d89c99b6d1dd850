"""Constraint puzzles that may have no solution: what the families that pose them share."""
