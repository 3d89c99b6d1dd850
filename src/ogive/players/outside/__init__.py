"""A player that ogive cannot call, and that answers through `ogive next` and `ogive reply`."""
