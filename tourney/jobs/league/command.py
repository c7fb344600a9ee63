"""`tourney league`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import tourney
from tourney.config.flags import EVERYDAY, ConfigFile, DryRun, Json, carry_out, flags_for
from tourney.jobs.league.options import LeagueOptions
from tourney.messages import printable

GROUP = EVERYDAY


@flags_for(LeagueOptions)
def league(
    path: Annotated[
        str, Argument(metavar="DIR", help="The league's folder. The first call founds it.")
    ],
    config: ConfigFile = None,
    as_json: Json = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Rank many strategies in a folder that lives on."""
    found = carry_out(partial(tourney.league, path, config=config, **options), as_json, dry_run)
    if found and options["publish"] and not as_json:
        print(f"Board:  {Path(printable(options['publish']), 'index.html')}")
