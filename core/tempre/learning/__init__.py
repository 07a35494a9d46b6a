"""Scorers, their training and evaluation, and the runs that result."""
