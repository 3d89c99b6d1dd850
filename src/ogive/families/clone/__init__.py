"""Rebuild a black box from experiments: the function that says which files of a tree a tool skips."""

from ogive.families.clone.family import Clone
from ogive.families.clone.rule_file_families import CloneGitignore

__all__ = ["Clone", "CloneGitignore"]
