"""Built-in time taggers."""
