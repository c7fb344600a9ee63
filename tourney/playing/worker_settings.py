"""The workers for one call, and the isolation that its strategies play in."""

from pathlib import Path
from typing import Any

from tourney.children.limits import Isolation
from tourney.children.sandbox import require_sandbox
from tourney.config.request import Request
from tourney.errors import InputError
from tourney.messages import notify
from tourney.workers.demand import Demand
from tourney.workers.dispatch import Workers


def _isolation(asked: Request, stored: Any) -> Isolation:
    given: Isolation | None = asked.config.isolation
    if given == "none" and (stored.clock or stored.memory or "move_seconds" in asked.written):
        raise InputError(
            "isolation: none cannot enforce --clock, --memory or --move-seconds, since strategies "
            "then share a process. Leave it out."
        )
    if given and stored.isolation not in (None, given):
        notify(
            f"This folder's strategies play in the sandbox, but this call has --isolation {given}."
        )
    return given or stored.isolation or "process"


def workers_for(asked: Request, stored: Any, folder: Path | None) -> Workers:
    """Whatever would keep strategies from playing so is refused now."""
    isolation = _isolation(asked, stored)
    if isolation == "sandbox":
        require_sandbox([folder or Path.cwd()])
    config = asked.config
    if config.worker_gpus and isolation == "sandbox":
        raise InputError("worker_gpus: the sandbox shows a strategy no devices, so it has no GPU")
    demand = Demand(config.worker_cpus, config.worker_gpus, config.worker_memory or 0)
    return Workers(config.workers, config.address, isolation, demand)
