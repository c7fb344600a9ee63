"""The options for going on with a stored run, and for verifying one."""

from typing import Annotated

from tourney.options import (
    CallingOptions,
    CallOptions,
    Count,
    EffectOptions,
    LimitOptions,
    Option,
    WorkerOptions,
    games_option,
)


class ResumeOptions(
    CallOptions, LimitOptions, WorkerOptions, CallingOptions, EffectOptions, total=False
):
    games: Annotated[Count, games_option("Extend the run to this many games in all.", stored=True)]


class VerifyOptions(LimitOptions, WorkerOptions, total=False):
    all: Annotated[bool | None, Option("Play every block, not a sample.", kind=bool, default=False)]
