"""A chain of modular sums and products: the control that tests bookkeeping and needs no search."""

from ogive.families.arithmetic.family import Arithmetic

__all__ = ["Arithmetic"]
