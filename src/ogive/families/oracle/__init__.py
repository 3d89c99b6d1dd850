"""A hidden function, a few queries, and ten predictions."""

from ogive.families.oracle.family import Oracle

__all__ = ["Oracle"]
