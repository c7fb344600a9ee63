"""The options of a run."""

from tourney.options import OutOptions, TournamentOptions


class RunOptions(TournamentOptions, OutOptions, total=False):
    pass
