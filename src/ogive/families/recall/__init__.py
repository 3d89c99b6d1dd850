"""Find a value among ever more key-value lines: how much context a model can really use."""

from ogive.families.recall.family import Recall

__all__ = ["Recall"]
