"""The workers for one call, and the isolation that its strategies play in."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tourney.children.limits import Isolation
from tourney.children.sandbox import require_sandbox
from tourney.config.request import Request
from tourney.entrants.entrant import Entrant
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


def _plays_here(asked: Request, entrants: Sequence[Entrant]) -> bool:
    """Calls are counted, and kept under way, by one process."""
    counted = [one.label for one in entrants if not one.repeatable]
    if asked.calls.most and not counted:
        raise InputError(
            "max_calls: it only limits an entrant that says `repeatable = False`, and none does. "
            "Say that in its class, or leave the option out."
        )
    waiting = [one.label for one in entrants if one.is_async]
    if "concurrency" in asked.written and not waiting:
        notify("--concurrency does nothing, since no entrant has `async def play`.")
    here = waiting or (counted if asked.calls.most else [])
    if here and (asked.config.workers or asked.config.address):
        notify(f"No workers are used, since this command itself keeps count of {here[0]}'s calls.")
    return bool(here)


def workers_for(
    asked: Request, stored: Any, folder: Path | None, entrants: Sequence[Entrant] = ()
) -> Workers:
    """Whatever would keep strategies from playing so is refused now."""
    isolation = _isolation(asked, stored)
    if isolation == "sandbox":
        require_sandbox([folder or Path.cwd()])
    config = asked.config
    if config.worker_gpus and isolation == "sandbox":
        raise InputError("worker_gpus: the sandbox shows a strategy no devices, so it has no GPU")
    demand = Demand(config.worker_cpus, config.worker_gpus, config.worker_memory or 0)
    workers = 0 if _plays_here(asked, entrants) else config.workers
    return Workers(workers, config.address, isolation, demand, asked.calls)
