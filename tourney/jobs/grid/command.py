"""`tourney grid`."""

from functools import partial
from typing import Annotated, Any

from typer import Argument

import tourney
from tourney.config.flags import EXPERIMENTS, ConfigFile, DryRun, Json, carry_out, flags_for
from tourney.jobs.grid.options import GridOptions

GROUP = EXPERIMENTS


@flags_for(GridOptions)
def grid(
    path: Annotated[
        str, Argument(metavar="DIR", help="The grid's folder. The first call makes it.")
    ],
    config: ConfigFile = None,
    as_json: Json = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Play a tournament for every combination of some settings."""
    carry_out(partial(tourney.grid, path, config=config, **options), as_json, dry_run)
