"""A language model as a scorer."""
