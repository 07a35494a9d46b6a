"""What scores pairs and finds events, and how its results are calibrated and measured."""
