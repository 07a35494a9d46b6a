"""One plugin of each kind for tempre."""
