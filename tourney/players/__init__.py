"""Seating an entrant as a player: in this process, in a child, or as a program."""
