"""The workers for one call, and the isolation that its strategies play in."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tourney.children.sandbox import require_sandbox
from tourney.children.terms import Isolation
from tourney.config.request import Request
from tourney.errors import InputError
from tourney.messages import notify
from tourney.plugins.bundle import Bundle
from tourney.plugins.source import BUNDLED, Entrant
from tourney.tournament.league import LeagueSettings
from tourney.tournament.manifest import Settings
from tourney.workers.demand import Demand
from tourney.workers.dispatch import Workers

MAX_OBJECT_BYTES = 150_000_000  # It has to fit into Ray's object store.


def _isolation(
    asked: Request, stored: Settings | LeagueSettings, entrants: Sequence[Entrant]
) -> Isolation:
    given: Isolation | None = asked.config.isolation
    limited = stored.clock or stored.memory
    if given == "none" and limited:
        raise InputError(
            "isolation: none cannot enforce --clock or --memory, since strategies then share a "
            "process. Leave it out."
        )
    if given and stored.isolation not in (None, given):
        notify(
            f"This folder's strategies play in the sandbox, but this call has --isolation {given}."
        )
    plugins = {
        one.source.folder or one.source.package
        for one in entrants
        if one.source.kind in ("file", "installed") and one.origin != BUNDLED
    }
    alone = len(plugins) <= (1 if isinstance(stored, Settings) else 0)
    usual: Isolation = "none" if asked.config.workers == 0 and alone and not limited else "process"
    return given or stored.isolation or usual


def workers_for(
    asked: Request,
    stored: Settings | LeagueSettings,
    entrants: Sequence[Entrant],
    bundles: Mapping[str, Bundle],
    folder: Path | None,
) -> Workers:
    """Whatever would keep these entrants from playing so is refused now."""
    isolation = _isolation(asked, stored, entrants)
    if isolation == "sandbox":
        require_sandbox([folder or Path.cwd()])
    for entrant in entrants if asked.config.workers != 0 else ():
        bundle = bundles.get(entrant.source.folder)
        if bundle and (size := sum(map(len, bundle.files.values()))) > MAX_OBJECT_BYTES:
            raise InputError(
                f"{entrant.label} is too large to send to the workers: {size // 10**6:,} MB, where "
                f"the most is {MAX_OBJECT_BYTES // 10**6} MB. Let it load its data from a file, or "
                "play with workers=0."
            )
    config = asked.config
    if config.worker_gpus and isolation == "sandbox":
        raise InputError("worker_gpus: the sandbox shows a strategy no devices, so it has no GPU")
    demand = Demand(config.worker_cpus, config.worker_gpus, config.worker_memory or 0)
    return Workers(config.workers, config.address, isolation, demand)
