"""Random 3-SAT, as switches to set. One family turns up the clauses, and the other the size."""

from ogive.families.sat.family import Sat, SatSize

__all__ = ["Sat", "SatSize"]
