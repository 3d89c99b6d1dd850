"""A hidden function, fifteen queries, and ten predictions."""

from ogive.families.oracle.family import Oracle

__all__ = ["Oracle"]
