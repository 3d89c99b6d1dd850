"""A player whose replies were made elsewhere, and the files that hold them."""
