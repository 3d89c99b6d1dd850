"""What the card says of an item bank, and of the rows whose questions it chose."""
