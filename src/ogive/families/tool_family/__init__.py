"""The base of a user's own multi-turn family, whose tools are Python functions."""

from ogive.families.tool_family.family import ToolFamily
from ogive.families.tool_family.tools import tool

__all__ = ["ToolFamily", "tool"]
