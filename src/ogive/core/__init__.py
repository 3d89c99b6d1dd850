"""The nouns, as frozen records and protocols, and the small helpers that every layer shares."""
