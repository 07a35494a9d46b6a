"""A fine-tuned encoder."""
