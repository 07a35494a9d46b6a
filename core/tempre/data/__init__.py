"""Documents, corpora and the files that hold them."""
