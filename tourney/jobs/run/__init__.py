"""Runs: a tournament of a fixed size, in a folder of its own."""
