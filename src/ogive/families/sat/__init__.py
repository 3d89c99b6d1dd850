"""Random 3-SAT, as switches to set. One family adds clauses, and the other adds variables."""

from ogive.families.sat.family import Sat, SatSize

__all__ = ["Sat", "SatSize"]
