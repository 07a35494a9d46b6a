"""Temporal labels, their logic, and their translation into structured problems."""
