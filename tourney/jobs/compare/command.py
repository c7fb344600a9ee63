"""`tourney compare`."""

from functools import partial
from typing import Any

from typer import Exit

import tourney
from tourney.config.flags import EVERYDAY, ConfigFile, DryRun, Json, Spec, carry_out, flags_for
from tourney.jobs.compare.options import CompareOptions
from tourney.messages import notify

GROUP = EVERYDAY


@flags_for(CompareOptions)
def compare(
    first: Spec,
    second: Spec,
    config: ConfigFile = None,
    as_json: Json = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Play two strategies until there is a verdict."""
    found = carry_out(
        partial(tourney.compare, first, second, config=config, **options), as_json, dry_run
    )
    if found and not found.passed:
        notify(f"{found.objection}, so the gate fails.")
        raise Exit(3)
