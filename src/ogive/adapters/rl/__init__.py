"""Families for training: an environment, a reward function and a curriculum."""
