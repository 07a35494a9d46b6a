"""Scorers on the linguistic features of a pair, which train in seconds."""
