"""The run folder: a JSON manifest and Parquet parts."""
