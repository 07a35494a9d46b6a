"""Corpora, their splits and their faults."""
