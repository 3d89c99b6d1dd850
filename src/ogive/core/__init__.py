"""The nouns, as frozen records and protocols. Nothing here does any work."""
