"""Paid calls: sending and retrying them, rate limiting, and the spend cap."""
