"""From text to a timeline: reading inputs, predicting, and writing the results."""
