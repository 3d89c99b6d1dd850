"""Comparisons, gates and fits as sentences, tables, JSON and a page."""
