"""The options and the command of a tuning."""

from dataclasses import replace
from typing import Annotated

from tourney.config.flags import EXPERIMENTS, JobCommand, Spec
from tourney.options import (
    BY,
    PLAYOUTS,
    Count,
    Option,
    OutOptions,
    Specs,
    TableOptions,
    Texts,
    games_option,
    specs_option,
)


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

    against: Annotated[Specs, specs_option("An opponent. All count alike.")]


_HELP = "Find a strategy's best parameters. Repeat the command to go on."
COMMAND = JobCommand(_HELP, EXPERIMENTS, TuneCommandOptions, {"strategy": Spec})
