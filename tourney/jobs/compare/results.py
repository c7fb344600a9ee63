"""The results of a comparison: its verdict, its effects, and where the two part ways."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tourney.effects.results import Explained
from tourney.errors import InputError
from tourney.jobs.compare.disagreements import Parting, can_part, kinds_of, partings
from tourney.jobs.compare.report import comparison_report, stopping
from tourney.jobs.compare.summary import SequentialSummary, sequential_summary
from tourney.report.content import Report
from tourney.results.outcome import File
from tourney.store.job_folder import TournamentFolder
from tourney.store.run_folder import RunFolder


class Comparison(Explained):
    """The results of `compare`. All is said of the first strategy, in the run's measure."""

    objection = ""
    """What `compare` has found of the things that it was given as `fail_if`, if any."""

    @property
    def passed(self) -> bool:
        """Whether nothing that was given as `fail_if` has happened."""
        return not self.objection

    @cached_property
    def summary(self) -> SequentialSummary:
        """Every table of the report."""
        return sequential_summary(super().summary)

    @property
    def verdict(self) -> str:
        """better, worse, equivalent or undecided."""
        return self.summary.standing.verdict

    @property
    def difference(self) -> float:
        """The first strategy's figure a game, less the second's."""
        return self.summary.standing.difference

    @property
    def ci_low(self) -> float:
        """The lower end of the 95% interval."""
        return self.summary.standing.ci_low

    @property
    def ci_high(self) -> float:
        """The upper end of the 95% interval."""
        return self.summary.standing.ci_high

    def _partings(self) -> Iterator[Parting]:
        if not can_part(self.manifest):
            raise InputError("disagreements need stored moves, and two seats or a field")
        for blocks in self._survey.parts:
            results, moves = (self.folder.read(kind, blocks) for kind in ("results", "moves"))
            yield from partings(results, moves, self.manifest)

    @cached_property
    def disagreements(self) -> pd.DataFrame:
        """A row for each round in which the two part ways, at the turn where they do."""
        rows = [one._asdict() | {"position": repr(one.position())} for one in self._partings()]
        return pd.DataFrame(rows, columns=list(Parting._fields))

    @property
    def kinds(self) -> pd.DataFrame:
        """A row for each kind of disagreement. Their differences add up to the whole, by points."""
        return kinds_of(self._partings(), self._totals.overall["block"], self.manifest)

    def _never_differed(self) -> bool:
        """Then it changes no move which of the two has a seat."""
        config = self.manifest.config
        if not config.record_moves or self.summary.pairs["differing_blocks"].any():
            return False
        sides = 2 if self._schedule.against_field else config.players
        size = self._schedule.games_per_block * config.rounds
        parts = (np.array(part["moves"].to_pylist(), object) for part in self._parts("moves"))
        games = (logs.reshape(-1, sides, size // sides) for logs in parts)
        return all((logs == logs[:, :1]).all() for logs in games)

    @cached_property
    def report(self) -> Report:
        usual = self._usual_report(stopping(self.summary))
        own = comparison_report(usual, self.summary, self._never_differed())
        return self.explained(own, "the difference")

    def files(self) -> Iterator[File]:
        return chain(super().files(), self.effects_file())

    def _verdict_json(self) -> dict[str, Any]:
        summary = self.summary
        config = self.manifest.config
        a, b = self.manifest.labels[:2]
        about = {"games": summary.games, "margin": summary.margin, "by": config.by}
        return asdict(summary.standing) | about | {"seed": config.seed, "a": a, "b": b}

    def summary_json(self) -> dict[str, Any]:
        return super().summary_json() | {"comparison": self._verdict_json()}

    def as_json(self) -> dict[str, Any]:
        return self._verdict_json() | {"out": str(self.path)}


def opened(path: Path) -> Comparison | None:
    is_one = TournamentFolder.is_at(path) and RunFolder(path).manifest.is_sequential
    return Comparison(path) if is_one else None
