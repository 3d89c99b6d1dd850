"""The public card: what may be shown, and the studies with nothing else in them."""
