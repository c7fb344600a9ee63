"""The statistics of a league: ratings against the panel, and the final."""
