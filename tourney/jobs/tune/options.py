"""The options of a tuning."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from tourney.options import (
    BY,
    PLAYOUTS,
    Count,
    Option,
    OutOptions,
    TableOptions,
    Texts,
    games_option,
    specs_option,
)

if TYPE_CHECKING:
    from tourney.options import Specs


class TuneOptions(TableOptions, OutOptions, total=False):
    ranges: Annotated[
        Texts,
        Option(
            "A range to search, or KEY=A,B,C. By default, all that are declared.",
            "KEY=LOW:HIGH",
            str,
            many=True,
            flags=("--range",),
        ),
    ]
    trials: Annotated[Count, Option("Sets of values to try.", default=30, least=1, most=10_000)]
    games: Annotated[Count, games_option("Games in each trial.", 1000, stored=True, fixed=True)]
    by: Annotated[str | None, replace(BY, fixed=True)]
    playouts: Annotated[Count, replace(PLAYOUTS, fixed=True)]
    final_games: Annotated[
        Count, games_option("Games on fresh deals, by default five trials'.", None, 8)
    ]
    prune: Annotated[
        bool | None, Option("Stop trials that are clearly behind.", kind=bool, default=True)
    ]


class TuneCommandOptions(TuneOptions, total=False):
    """With the one that `tune` also takes by position."""

    against: Annotated["Specs", specs_option("An opponent. All count alike.")]
