"""The options and the command of a league."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from tourney.config.flags import EVERYDAY, JobCommand
from tourney.messages import printable
from tourney.options import (
    Count,
    EntrantOptions,
    MarginOptions,
    MeasureOptions,
    Option,
    PathLike,
    PlayOptions,
    Specs,
    Texts,
    games_option,
    specs_option,
)

_for_a_class = partial(Option, kind=str, group="A class")


class LeagueOptions(EntrantOptions, PlayOptions, MeasureOptions, MarginOptions, total=False):
    """An option that is not given keeps the value that the league has."""

    submissions: Annotated[
        PathLike | None, _for_a_class("A class's work, as its course site exports it.", "ZIP|DIR")
    ]
    layout: Annotated[
        str | None,
        _for_a_class(
            "How the export is laid out, such as '{name}_{id}/*'. Or a site's name.", "TEXT"
        ),
    ]
    course_files: Annotated[
        PathLike | None, _for_a_class("Modules and data that every student may use.", "DIR")
    ]
    publish: Annotated[PathLike | None, _for_a_class("A folder for the public board.", "SITE")]
    panel: Annotated[Specs, specs_option("An opponent that all are rated against.")]
    drop: Annotated[Texts, Option("An entrant or a student that leaves.", "LABEL", str, many=True)]
    final: Annotated[
        Count,
        Option("How many of the best meet each other.", default=6, least=0, most=32, stored=True),
    ]
    players: Annotated[
        Sequence[Count] | Count,
        Option("A table size, by default 2.", least=2, most=4, many=True, stored=True),
    ]
    max_games: Annotated[
        Count, games_option("The most for an entrant, or a match of the final.", 2_048, stored=True)
    ]
    minutes: Annotated[
        Count, Option("Stop after this long. The next call goes on.", kind=float, least=0, most=1e7)
    ]


def _name_the_board(_: object, given: Mapping[str, Any]) -> None:
    if given["publish"] and not given["as_json"]:
        print(f"Board:  {Path(printable(given['publish']), 'index.html')}")


_HELP = "Rank many strategies in a folder that lives on."
_PATH = Argument(metavar="DIR", help="The league's folder. The first call founds it.")
COMMAND = JobCommand(
    _HELP, EVERYDAY, LeagueOptions, {"path": Annotated[str, _PATH]}, _name_the_board
)
