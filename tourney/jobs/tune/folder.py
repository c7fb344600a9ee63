"""A tuning's folder: what is tuned, and the score of each trial so far."""

import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from pydantic import Field

from tourney.config.continuing import continued
from tourney.config.request import Request
from tourney.entrants.entrant import Input
from tourney.entrants.roster import Roster
from tourney.errors import InputError, at
from tourney.jobs.tune.migration import migrated
from tourney.options import declared
from tourney.store.files import clear_unfinished
from tourney.store.output_folder import founding, write_record
from tourney.store.outputs import Outputs
from tourney.store.plugins import Plugins
from tourney.tournament.manifest import Manifest, read_record

TRIALS = "trials.json"


class TuningRecord(Manifest, frozen=True):
    """The first entrant is tuned. Trials go by their values, as JSON."""

    job: str = "tune"
    scores: dict[str, float] = Field(default_factory=dict)
    steps: dict[str, list[float]] | None = Field(default_factory=dict)
    """Each trial's score in the slices of the deals that it has played. None before format 3."""
    inputs: dict[str, str] = Field(default_factory=dict)
    """The hashes of the files that the values name."""


def is_tuning(path: Path) -> bool:
    return (path / TRIALS).exists()


def stored_trials(path: Path) -> dict[str, Any]:
    """The content of trials.json, in any format."""
    try:
        stored: dict[str, Any] = json.loads((path / TRIALS).read_bytes())
        return stored | {"scores": dict(stored["scores"])}
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{path / TRIALS} is damaged. Choose another --out.") from None


def _taken_up(path: Path, new: Manifest, asked: Request, roster: Roster) -> TuningRecord | None:
    """The stored record as the call changes it. None if it is that of another tuning."""
    plugins = Plugins(path)
    if "entrants" in (stored := stored_trials(path)):
        record = read_record(path / TRIALS, TuningRecord)
    elif content := migrated(stored, new, plugins):
        record = TuningRecord(**content)
    else:
        return None
    with at(path):
        record.require_same_games()
    # Its figures do not say what they were played under, so every call has to.
    given = {key: value for key, value in new.config if key in declared(asked.options)}
    continued(asked, record.config, **given)
    faults = {} if "on_fault" in asked.rule_settings() else {"on_fault": record.rules.on_fault}
    same_rules = new.rules.model_copy(update=faults) == record.rules
    if not (same_rules and plugins.are_the_same(record.entrants, roster)):
        return None
    pairs = zip(record.entrants, new.entrants, strict=True)
    entrants = [one.model_copy(update={"label": now.label, "spec": now.spec}) for one, now in pairs]
    config = new.with_settings(seed=record.config.seed).config
    return record.model_copy(update={"config": config, "entrants": entrants})


class TuningFolder:
    def __init__(
        self,
        path: Path,
        asked: Request,
        new: Manifest,
        roster: Roster,
        inputs: dict[str, Input],
    ) -> None:
        """Founds it, or takes it up. `inputs` are those of the values that name files."""
        self.path = path
        self.plugins = Plugins(path)
        self.outputs = Outputs(path)
        self.inputs = inputs
        record = (
            _taken_up(path, new, asked, roster) if is_tuning(path) else TuningRecord(**dict(new))
        )
        if record is None or any(
            record.inputs.setdefault(key, one.digest) != one.digest for key, one in inputs.items()
        ):
            raise InputError(
                f"{path} holds a tuning with other strategies, code or settings. Choose another "
                "--out."
            )
        self.record = record
        self.manifest = Manifest(**dict(record))
        with nullcontext() if is_tuning(path) else founding(path, "tune"):
            self.plugins.add(roster.bundles)
            self.save()
        clear_unfinished(path)

    def save(self) -> None:
        write_record(self.outputs, TRIALS, self.record)
