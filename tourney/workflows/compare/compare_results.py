"""The results of a comparison: its verdict, its effects, and where the two part ways."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import pandas as pd

from tourney.analysis.disagreements import Parting, can_part, kinds_of, partings
from tourney.analysis.effects import effects_of
from tourney.analysis.pairs import differences
from tourney.analysis.sequential import Standing
from tourney.engine.scoreboard import Scoreboard
from tourney.engine.turn import make_turn
from tourney.errors import InputError
from tourney.messages import notify
from tourney.report import effects_text
from tourney.report.commands import command
from tourney.report.methods import methods
from tourney.store.run_folder import RunFolder
from tourney.store.steps import STEPS, Sample, read_steps
from tourney.tabletop.tiles import spell
from tourney.tournament.schedule import Schedule
from tourney.workflows.run.run_results import Results

_SAMPLES = 200


class Comparison(Results):
    """The results of `compare`. All is said of the first strategy, in the run's measure."""

    objection = ""
    """What `compare` has found of the things that it was given as `fail_if`, if any."""

    @property
    def passed(self) -> bool:
        return not self.objection

    @property
    def _standing(self) -> Standing:
        return self.summary.comparison or Standing()

    @property
    def verdict(self) -> str:
        """better, worse, equivalent or undecided."""
        return self._standing.verdict

    @property
    def difference(self) -> float:
        return self._standing.difference

    @property
    def ci_low(self) -> float:
        return self._standing.ci_low

    @property
    def ci_high(self) -> float:
        return self._standing.ci_high

    @property
    def hindrance(self) -> str:
        """Why no effects can be had for these games, if so."""
        if self.manifest.config.clock:
            return "games with a clock cannot be played again"
        if len(self.repeats):
            return f"the games of {self.repeats['strategy'][0]} do not repeat"
        return "" if self.finished and not self._survey.damage else "the comparison is unfinished"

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
    def methods(self) -> str:
        return methods(self.summary, self.sample.blocks)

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
        return effects_text.why(self.summary, effects, self.sample) if wanted else []

    @property
    def _sentences(self) -> list[str]:
        return super()._sentences + self.why

    def _partings(self) -> Iterator[Parting]:
        if not can_part(self.manifest):
            raise InputError("disagreements need stored moves, and two seats or a field")
        for blocks in self._survey.parts:
            results, moves = (self.folder.read(kind, blocks) for kind in ("results", "moves"))
            yield from partings(results, moves, self.manifest)

    def _position(self, parting: Parting) -> str:
        """As Python, with the scores of the game in which the first strategy met it."""
        turn = parting.position(self.manifest)
        rounds = self.manifest.config.rounds
        scores, won = self._before.get(
            (parting.a_game, parting.round), (turn.scores, turn.rounds_won)
        )
        return repr(
            make_turn(
                turn._view, Scoreboard(turn.rules, parting.round, rounds, scores, won), turn._dice
            )
        )

    @cached_property
    def _before(self) -> dict[tuple[int, int], tuple[tuple[int, ...], tuple[int, ...]]]:
        """By game and round, the scores and the rounds won until then."""
        rounds = self.rounds
        players = self.manifest.config.players
        won = rounds.groupby(["game", "seat"])["won"].cumsum()
        scores, wins = (
            map(tuple, one.to_numpy().reshape(-1, players).tolist())
            for one in (rounds["cumulative"], won)
        )
        keys = zip(rounds["game"][::players], rounds["round"][::players] + 1, strict=True)
        return dict(zip(keys, zip(scores, wins, strict=True), strict=True))

    @cached_property
    def disagreements(self) -> pd.DataFrame:
        """A row for each round in which the two part ways, at the turn where they do."""
        rows = [
            [
                *one[:4],
                self._position(one),
                spell(one.a_play),
                spell(one.b_play),
                one.difference,
                one.a_game,
                one.b_game,
            ]
            for one in self._partings()
        ]
        return pd.DataFrame(rows, columns=[*Parting._fields[:4], "position", *Parting._fields[4:9]])

    @cached_property
    def _by_kind(self) -> tuple[pd.DataFrame, dict[str, list[Parting]]]:
        """The kinds, and the first few partings of each."""
        rows = []
        samples = defaultdict[str, list[Parting]](list)
        for one in self._partings():
            rows.append((one.block, one.kind, one.difference))
            if len(samples[one.kind]) < _SAMPLES:
                samples[one.kind].append(one)
        found = pd.DataFrame(rows, columns=["block", "kind", "difference"])
        compared = self.manifest.config.rounds * Schedule.of(self.manifest).games_per_block // 2
        return kinds_of(found, self._totals.overall["block"], compared), samples

    @property
    def kinds(self) -> pd.DataFrame:
        """A row for each kind of disagreement. Their differences add up to the whole, by points."""
        return self._by_kind[0].copy()

    def typical(self, kind: str) -> Parting:
        """A disagreement of this kind whose cost was about the mean."""
        samples = self._by_kind[1][kind]
        mean = sum(one.difference for one in samples) / len(samples)
        return min(samples, key=lambda one: abs(one.difference - mean))

    @property
    def explicable(self) -> bool:
        return can_part(self.manifest) and not self._survey.damage and bool(self._pieces)


def open_results(path: Path) -> Results:
    return (Comparison if RunFolder(path).manifest.config.compare else Results)(path)
