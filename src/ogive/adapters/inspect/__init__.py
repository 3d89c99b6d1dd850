"""Families as Inspect tasks, and studies as Inspect logs. This needs the extra `inspect`."""
