"""The functions behind the public names that need more than one layer."""
