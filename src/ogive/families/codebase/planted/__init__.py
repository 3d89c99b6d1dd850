"""Seeded bugs, planted in a pack's Python code and judged by its own tests."""
