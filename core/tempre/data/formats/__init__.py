"""The files that documents and scores come in: a module for each format."""
