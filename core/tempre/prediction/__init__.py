"""The pipeline from text to timeline, for one document or many."""
