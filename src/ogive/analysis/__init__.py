"""Stored trials and imported tables, turned into the data that a report shows."""
