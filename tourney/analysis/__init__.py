"""Statistics. DataFrames in, DataFrames out."""
