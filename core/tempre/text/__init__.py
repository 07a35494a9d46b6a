"""Documents, mentions, sentences and grammar."""
