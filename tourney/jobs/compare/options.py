"""The options of a comparison."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from tourney.options import (
    Count,
    EffectOptions,
    MarginOptions,
    Option,
    OutOptions,
    PathLike,
    RecordedOptions,
    Texts,
    games_option,
    specs_option,
)

if TYPE_CHECKING:
    from tourney.options import Specs


class CompareOptions(RecordedOptions, OutOptions, MarginOptions, EffectOptions, total=False):
    field: Annotated["Specs", specs_option("Play against these, not each other.")]
    max_games: Annotated[
        Count, games_option("Stop undecided here.", 200_000, flags=("--max-games", "--games"))
    ]
    games: Annotated[Count, replace(games_option(""), same_as="max_games")]
    fail_if: Annotated[
        Texts,
        Option(
            "Exit with status 3 for these verdicts, or for faults.", "worse,faults", str, many=True
        ),
    ]
    markdown: Annotated[
        PathLike | None, Option("Append the verdict and the table to this file.", "FILE", str)
    ]
