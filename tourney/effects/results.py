"""The results of a run of two strategies, with the effects of their decisions."""

from collections import Counter
from functools import cached_property
from typing import Any

import pandas as pd

from tourney.analysis.pairs import differences
from tourney.effects import words
from tourney.effects.steps_file import STEPS, Sample, read_steps
from tourney.effects.sums import effects_of
from tourney.messages import notify
from tourney.report.commands import command
from tourney.report.game_record import Replays
from tourney.report.numerals import counted
from tourney.report.terminal import say, tell
from tourney.results.run_results import Results
from tourney.store.outputs import Outputs


class Explained(Results):
    """The effects are for the first entrant, against the second in its place."""

    effects_add_up_to = "the difference"

    @property
    def hindrance(self) -> str:
        """Why no effects can be had for these games, if so."""
        if self.manifest.config.clock:
            return "games with a clock cannot be played again"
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
        gaps = differences(pair, self.manifest.config.by)["difference"].to_numpy()
        return effects_of(self._steps[0], gaps)

    @property
    def why(self) -> list[str]:
        """The effects in words."""
        effects = self.effects if self.sample.blocks else pd.DataFrame()
        wanted = self.manifest.config.effects and self.summary.games
        return words.why(self.summary, effects, self.sample) if wanted else []

    @property
    def _sentences(self) -> list[str]:
        return super()._sentences + self.why

    def page_content(self, replays: Replays, outputs: Outputs) -> dict[str, Any]:
        from tourney.effects.report import explanation_of

        return {"explanation": explanation_of(self, replays, outputs)}

    def show_afterwards(self) -> None:
        """The effects are played after the verdict is shown."""
        for sentence in self.why:
            tell(sentence)
            say()
        for label, count in Counter(label for label, _ in self.sample.deaths).items():
            deaths = counted(count, "process death")
            say(f"While the effects were played, {label} had {deaths}.\n", "bold red")
        super().show_afterwards()
