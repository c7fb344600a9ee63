"""The options and the command of a run."""

from typing import Annotated

from typer import Argument

from tourney.config.flags import EVERYDAY, JobCommand
from tourney.options import OutOptions, TournamentOptions


class RunOptions(TournamentOptions, OutOptions, total=False):
    pass


_HELP = "Play a tournament and write its report."
_CONFIG = Argument(help="A TOML file, or a bundled config: default, duel, classic.")
COMMAND = JobCommand(_HELP, EVERYDAY, RunOptions, {"config": Annotated[str | None, _CONFIG]})
