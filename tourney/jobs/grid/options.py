"""The options and the command of a grid."""

from collections.abc import Mapping
from typing import Annotated, Any

from typer import Argument

from tourney.config.flags import EXPERIMENTS, JobCommand
from tourney.options import Option, Texts, TournamentOptions


class GridOptions(TournamentOptions, total=False):
    vary: Annotated[
        Mapping[str, Any] | Texts,
        Option(
            "A rule setting, rules, players, rounds or LABEL.parameter.",
            "KEY=V1,V2",
            Any,
            many=True,
        ),
    ]


_HELP = "Play a tournament for every combination of some settings."
_PATH = Argument(metavar="DIR", help="The grid's folder. The first call makes it.")
COMMAND = JobCommand(_HELP, EXPERIMENTS, GridOptions, {"path": Annotated[str, _PATH]})
