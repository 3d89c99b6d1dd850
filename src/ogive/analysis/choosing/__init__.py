"""Choosing the cheapest row that is good enough."""
