"""`tourney run`."""

from functools import partial
from typing import Annotated, Any

from typer import Argument

import tourney
from tourney.config.flags import EVERYDAY, DryRun, Json, carry_out, flags_for
from tourney.jobs.run.options import RunOptions

GROUP = EVERYDAY


@flags_for(RunOptions)
def run(
    config: Annotated[
        str | None, Argument(help="A TOML file, or a bundled config: default, duel, classic.")
    ] = None,
    as_json: Json = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Play a tournament and write its report."""
    carry_out(partial(tourney.run, config, **options), as_json, dry_run)
