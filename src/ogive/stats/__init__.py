"""Pure numerics, with no input or output."""
