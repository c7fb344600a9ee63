"""The results of a comparison: its verdict, its effects, and where the two part ways."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tourney.effects.results import Explained
from tourney.effects.sums import clear_effects
from tourney.engine.scoreboard import Scoreboard
from tourney.engine.turn import make_turn
from tourney.errors import InputError
from tourney.jobs.compare import words
from tourney.jobs.compare.disagreements import Parting, can_part, kinds_of, partings
from tourney.jobs.compare.summary import SequentialSummary, sequential_summary
from tourney.report.game_record import Replays
from tourney.report.methods import methods
from tourney.report.numerals import UNITS
from tourney.store.job_folder import TournamentFolder
from tourney.store.outputs import Outputs
from tourney.store.run_folder import RunFolder
from tourney.tabletop.tiles import spell
from tourney.tournament.schedule import Schedule

if TYPE_CHECKING:
    from tourney.report.gallery import Drawers


class Comparison(Explained):
    """The results of `compare`. All is said of the first strategy, in the run's measure."""

    page_template = "jobs/compare/compare.html"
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

    @property
    def kinds(self) -> pd.DataFrame:
        """A row for each kind of disagreement. Their differences add up to the whole, by points."""
        rows = [(one.block, one.kind, one.difference) for one in self._partings()]
        found = pd.DataFrame(rows, columns=["block", "kind", "difference"])
        compared = self.manifest.config.rounds * Schedule.of(self.manifest).games_per_block // 2
        return kinds_of(found, self._totals.overall["block"], compared)

    @property
    def explicable(self) -> bool:
        return can_part(self.manifest) and not self._survey.damage and bool(self._joined)

    @property
    def findings(self) -> list[str]:
        return list(words.verdict(self.summary)) if self.summary.games else super().findings

    @property
    def why(self) -> list[str]:
        found = super().why
        is_duel = self.manifest.config.players == len(self.manifest.entrants) == 2
        if is_duel and self.sample.blocks and len(clear_effects(self.effects)):
            found[0] += (
                " That is a part of the difference: one gains half of it, and the other loses half."
            )
        return found

    @property
    def methods(self) -> str:
        return methods(self.summary, words.inference(self.summary), self.sample.blocks)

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

    def drawers(self) -> "Drawers":
        from tourney.jobs.compare.plots import narrowing  # Loads matplotlib.

        path = self.summary.narrowing
        if not len(path):
            return super().drawers()
        unit = UNITS[self.manifest.config.by]
        scaled = path.assign(
            **{name: unit.scale * path[name] for name in ("difference", "ci_low", "ci_high")}
        )
        own = partial(narrowing, scaled, unit.scale * self.summary.margin, unit.difference)
        return super().drawers() | {"settling": own}

    def page_content(self, replays: Replays, outputs: Outputs) -> dict[str, Any]:
        parted = words.kinds(self.kinds) if self.explicable and len(self.kinds) else None
        return super().page_content(replays, outputs) | {"partings": parted}


def opened(path: Path) -> Comparison | None:
    is_one = TournamentFolder.is_at(path) and RunFolder(path).manifest.is_sequential
    return Comparison(path) if is_one else None
