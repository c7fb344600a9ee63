"""Grids: one tournament, played for every combination of some settings."""
