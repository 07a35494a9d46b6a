"""Decoding for any structured task: nothing here knows of time."""
