"""Plans, which find a question's reference answer through the player's tools, and their building blocks."""
