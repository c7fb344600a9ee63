"""Rounds, games and scoring, and what a strategy sees of them."""
