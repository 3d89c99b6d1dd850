"""Questions about a network inventory, answered through read-only tools."""

from ogive.families.inventory.family import Inventory

__all__ = ["Inventory"]
