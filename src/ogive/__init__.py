"""ogive: a measuring instrument for language models and agents."""
