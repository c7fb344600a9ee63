"""Searches for the parameters with which a strategy does best."""
