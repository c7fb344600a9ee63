"""Finding strategies, and building them from a name and parameters."""
