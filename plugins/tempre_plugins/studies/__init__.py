"""The built-in studies, in the format that users write theirs in."""
