"""`tourney tune`."""

from functools import partial
from typing import Any

import tourney
from tourney.config.flags import EXPERIMENTS, ConfigFile, DryRun, Json, Spec, carry_out, flags_for
from tourney.jobs.tune.options import TuneCommandOptions

GROUP = EXPERIMENTS


@flags_for(TuneCommandOptions)
def tune(
    strategy: Spec,
    config: ConfigFile = None,
    as_json: Json = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Find a strategy's best parameters. Repeat the command to go on."""
    carry_out(partial(tourney.tune, strategy, config=config, **options), as_json, dry_run)
