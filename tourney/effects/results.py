"""The results of a run of two strategies, with the effects of their decisions."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

import pandas as pd

from tourney.analysis.pairs import differences
from tourney.effects.report import with_effects
from tourney.effects.steps_file import STEPS, Sample, read_steps
from tourney.effects.sums import effects_of, typical_step
from tourney.errors import InputError
from tourney.messages import notify
from tourney.report.commands import command
from tourney.report.content import Choice, Report
from tourney.report.numerals import rows
from tourney.results.outcome import File
from tourney.results.replay import stored_turn
from tourney.results.run_results import Results


class Explained(Results):
    """The effects are for the first entrant, against the second in its place."""

    @property
    def hindrance(self) -> str:
        """Why no effects can be had for these games, if so."""
        if self.manifest.config.clock:
            return "games with a clock cannot be played again"
        for label in self.manifest.unrepeatable:
            return f"{label} says that it does not repeat"
        if len(self.repeats):
            return f"the games of {self.repeats['strategy'][0]} do not repeat"
        return "" if self.finished and not self._survey.damage else "the games are unfinished"

    @cached_property
    def _steps(self) -> tuple[pd.DataFrame, Sample]:
        stored = None if self.hindrance else read_steps(self.folder)
        if stored and stored[1].among == self.summary.blocks:
            return stored[0].to_pandas(), stored[1]
        cause = f"they have not been played. For that: {command('resume', self.path, '--effects')}"
        return STEPS.empty_table().to_pandas(), Sample("", 0, 0, self.hindrance or cause)

    @property
    def _deaths(self) -> pd.DataFrame:
        """With those that happened while the effects were played."""
        stored = read_steps(self.folder)
        later = pd.DataFrame(stored[1].deaths if stored else (), columns=["strategy", "cause"])
        return pd.concat([super()._deaths[["strategy", "cause"]], later])

    @property
    def steps(self) -> pd.DataFrame:
        """A row for each sampled decision in which the two differ, with what it was worth."""
        return self._steps[0].copy()

    @property
    def sample(self) -> Sample:
        """Its `blocks`, the first so many, are those that the effects are from."""
        return self._steps[1]

    @property
    def effects(self) -> pd.DataFrame:
        """A row for each kind of decision. They add up to the difference in the sampled blocks."""
        if self.sample.hindrance:
            notify(f"There are no effects: {self.sample.hindrance}")
        blocks = self._totals.blocks
        pair = blocks[(blocks["strategy"].cat.codes < 2) & (blocks["block"] < self.sample.blocks)]
        gaps = differences(pair, "wins" if self.by == "wins" else "points")["difference"].to_numpy()
        return effects_of(self._steps[0], gaps, self.manifest)

    def _choices(self, kinds: Iterable[str]) -> Iterator[Choice]:
        first, second = self.manifest.labels[:2]
        for step in (one for kind in kinds for one in rows(typical_step(self._steps[0], kind))):
            worth = f"{abs(step.step):.0f} points"
            if self.by == "wins":
                worth = "the game" if abs(step.step) == 1 else "a share of the game"
            with suppress(InputError):  # Without stored moves there is no position to draw.
                yield Choice(
                    f"A typical costly case of {step.kind}",
                    stored_turn(self.folder, step.game, step.round, step.turn, step.again),
                    [(first, step.a_play.split()), (second, step.b_play.split())],
                    f"The choice of {second if step.step > 0 else first} cost {worth}.",
                    self._watch("Watch it", step.game, turn=(step.round, step.turn - 1)),
                )

    def explained(self, report: Report, whole: str) -> Report:
        if not (self.manifest.config.effects and self.summary.games):
            return report
        effects = self.effects if self.sample.blocks else pd.DataFrame()
        return with_effects(report, self.summary, effects, self.sample, whole, self._choices)

    def effects_file(self) -> Iterator[File]:
        if self.sample.blocks and len(effects := self.effects):
            yield "effects.csv", effects
