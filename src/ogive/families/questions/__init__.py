"""A user's file of questions, as a family."""
