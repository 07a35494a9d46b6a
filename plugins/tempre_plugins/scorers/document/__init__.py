"""The whole-document scorer."""
