"""Training with torch, which no other part of the library imports."""
