"""Training, saving, loading, evaluating and calling a run."""
