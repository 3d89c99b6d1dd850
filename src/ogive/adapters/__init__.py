"""Other drivers of the same episode: reinforcement learning and Inspect."""
