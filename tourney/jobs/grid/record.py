"""grid.json: one tournament, and the settings that it is played again for."""

import hashlib
import json
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from pydantic import Field

from tourney.entrants.entrant import Entrant, Input
from tourney.entrants.spec import spell_value
from tourney.errors import at
from tourney.store.job_folder import JobFolder
from tourney.store.run_folder import RunFolder
from tourney.tabletop.rules import Rules
from tourney.tournament.manifest import Manifest, Record
from tourney.tournament.settings import Settings

MAX_CELLS = 1_000
TABLE_KEYS = ("players", "rounds")


def spell_cell(values: dict[str, Any]) -> str:
    return ", ".join(f"{key}={spell_value(value)}" for key, value in values.items())


class Cell(NamedTuple):
    values: dict[str, Any]
    manifest: Manifest

    @property
    def name(self) -> str:
        """Of its folder. Cells of the same games have the same name, whichever keys are varied."""
        return self.manifest.id.rpartition("-")[2]


class GridRecord(Record, frozen=True):
    JOB = "grid"
    FILE = "grid.json"
    OWN_NAMES = ("cells",)

    config: Settings
    rules: dict[str, Any]
    """The preset and the settings that were given. A cell's own go on top."""
    entrants: list[Entrant] = Field(min_length=1)
    vary: dict[str, list[Any]] = Field(default_factory=dict)
    """A key is a rule setting, rules, one of TABLE_KEYS, or LABEL.parameter."""
    inputs: dict[str, dict[str, Input]] = Field(default_factory=dict)
    """By label, those of the varied values that name files."""

    def cells(self) -> Iterator[Cell]:
        for chosen in product(*self.vary.values()):
            values = dict(zip(self.vary, chosen, strict=True))
            with at(f"the cell {spell_cell(values)}"):
                yield Cell(values, self._manifest(values))

    def _manifest(self, values: dict[str, Any]) -> Manifest:
        table = {key: values[key] for key in TABLE_KEYS if key in values}
        config = self.config.model_copy(update=table)
        settings = {key: value for key, value in values.items() if key in Rules.model_fields}
        preset = {"preset": values["rules"]} if "rules" in values else {}
        rules = Rules.of(self.rules | settings | preset)
        parameters = [(*key.rpartition(".")[::2], value) for key, value in values.items()]
        entrants = [
            one.with_parameters(
                {name: value for label, name, value in parameters if label == one.label},
                self.inputs.get(one.label, {}),
            )
            for one in self.entrants
        ]
        made_of = [config.players, config.rounds, str(rules), [one.identity for one in entrants]]
        name = hashlib.sha256(json.dumps(made_of).encode()).hexdigest()[:12]
        return self.inner_run(f"-{name}", config, rules, entrants)


class GridFolder(JobFolder[GridRecord]):
    model = GridRecord

    def cell(self, cell: Cell) -> RunFolder:
        return self.run(f"cells/{cell.name}", cell.manifest)

    @property
    def distinct_cells(self) -> list[Cell]:
        return list({cell.name: cell for cell in self.record.cells()}.values())
