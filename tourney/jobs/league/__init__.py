"""Leagues: a folder that lives on, to which entrants come and go."""
