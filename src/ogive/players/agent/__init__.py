"""A command-line agent that plays from inside the sandbox, and calls its model through ogive."""
