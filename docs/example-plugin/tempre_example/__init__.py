"""Four example plugins for tempre."""
