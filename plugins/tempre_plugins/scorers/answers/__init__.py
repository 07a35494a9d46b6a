"""Scorers that serve answers from elsewhere."""
