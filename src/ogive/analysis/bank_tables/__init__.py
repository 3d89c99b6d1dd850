"""Tables of results and item banks: making a bank from some, and scoring others by it."""
