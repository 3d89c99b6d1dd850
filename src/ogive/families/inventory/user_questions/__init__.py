"""Questions that a user has written."""
