"""Work that takes many runs: ablations, cross-validation, comparisons and reports."""
