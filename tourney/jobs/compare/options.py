"""The options and the command of a comparison."""

from dataclasses import replace
from typing import Annotated, Any

from typer import Exit

from tourney.config.flags import EVERYDAY, JobCommand, Spec
from tourney.messages import notify
from tourney.options import (
    Count,
    EffectOptions,
    MarginOptions,
    Option,
    OutOptions,
    PathLike,
    RecordedOptions,
    Specs,
    Texts,
    games_option,
    specs_option,
)


class CompareOptions(RecordedOptions, OutOptions, MarginOptions, EffectOptions, total=False):
    field: Annotated[Specs, specs_option("Play against these, not each other.")]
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


def _gate(found: Any, _: object) -> None:
    if not found.passed:
        notify(f"{found.objection}, so the gate fails.")
        raise Exit(3)


_HELP = "Play two strategies until there is a verdict."
COMMAND = JobCommand(_HELP, EVERYDAY, CompareOptions, {"first": Spec, "second": Spec}, _gate)
