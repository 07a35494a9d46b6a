"""Built-in event detectors."""
