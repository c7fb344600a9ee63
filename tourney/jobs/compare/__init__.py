"""Comparisons: two strategies, played until there is a verdict."""
