"""Tiles, notation, melds and rule settings: plain values."""
