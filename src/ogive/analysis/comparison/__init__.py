"""Whether players really differ, and how well a set of items can tell."""
