"""Comparisons, regression checks and fits as sentences, tables, JSON and a page."""
