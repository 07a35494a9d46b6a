"""Studies: many runs from one TOML file, and the report on them."""
