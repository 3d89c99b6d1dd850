"""Rebuild a black box from experiments: the function that says which files of a tree a tool skips."""

from ogive.families.clone.family import Clone, CloneGitignore

__all__ = ["Clone", "CloneGitignore"]
