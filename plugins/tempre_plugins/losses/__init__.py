"""The built-in losses of stage two. They import no torch, so other scorers start quickly."""
