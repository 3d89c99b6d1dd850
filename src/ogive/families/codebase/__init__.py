"""Tasks in a real repository, each described by a pack."""

from ogive.families.codebase.family import Codebase

__all__ = ["Codebase"]
