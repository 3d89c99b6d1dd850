"""Item banks, and the scores estimated by them, as text, JSON and pictures."""
