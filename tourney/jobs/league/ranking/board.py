"""One table size of a league, as its stored scores make it."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tourney.analysis.intervals import ALPHA, Floats
from tourney.analysis.ranks import rank_ranges
from tourney.analysis.skill import removed
from tourney.jobs.league.ranking.final import (
    Final,
    challenge,
    final_of,
    final_yardstick,
    match_needs,
)
from tourney.jobs.league.ranking.ratings import blocks_needed, pair_yardstick, surely_above
from tourney.jobs.league.ranking.scores import CALLS, DEATHS, FAULTS, RETRIES, MatchScores
from tourney.jobs.league.ranking.yardstick import Yardstick, look_sizes
from tourney.jobs.league.record import LeagueRecord, Match, Member
from tourney.tournament.settings import Measure

STANDINGS = ["strategy", "players", "status", "reason", "rating", "ci_low", "ci_high"]
STANDINGS += ["rank_best", "rank_worst", "games", "faults", "deaths", "student", "current"]
STANDINGS += ["calls", "retries"]
MATCHES = ["strategy", "opponent", "players", "mean_score", "ci_low", "ci_high", "games"]
MATCHES += ["win_rate", "win_rate_low", "win_rate_high", "panel", "final"]
_WITH_AND_WITHOUT: tuple[Measure, ...] = ("points", "skill")


def _interval(yardstick: Yardstick, values: Floats) -> list[float]:
    found = yardstick.interval(values)
    return list(np.clip(found, 0, 1) if yardstick.by == "wins" else found)


class Challenge(NamedTuple):
    member: Member
    leader: Member
    blocks: int
    gain: float
    """0 unless it is shown to be above that."""


class Board:
    """A view of one moment. It must be made again when the record or the scores change."""

    def __init__(
        self, record: LeagueRecord, players: int, scores: Callable[[Match], MatchScores]
    ) -> None:
        self.record = record
        self.players = players
        self._scores = scores
        config = record.config
        self.members = [member for member in record.present if not member.broken]
        self.ranked = [member for member in self.members if not member.reason(players)]
        planned = max(1, config.planned_games // (players * len(record.panel)))
        self._yardstick = pair_yardstick(
            config.by, planned, config.margin, len(record.members), len(record.panel)
        )
        self._planned = max(1, config.planned_games // players)  # For a match of two members.
        self._competing = {member.label for member in record.competing}
        self._counted = {member.label: self._counted_matches(member) for member in self.members}
        self._rated = {
            label: sum((one.of(config.by) for one in counted), np.zeros(1)) / len(counted)
            for label, counted in self._counted.items()
        }

    def seen_by(self, by: Measure) -> "Board":
        """Its own measure has decided who plays whom, and for how long."""
        if by == self.record.config.by:
            return self
        config = self.record.config.model_copy(update={"by": by})
        other = Board(self.record.model_copy(update={"config": config}), self.players, self._scores)
        labels = {one.label for one in self.finalists}
        finalists = [one for one in other.by_rating if one.label in labels]
        vars(other).update(finalists=finalists, challenges=self.challenges, finished=self.finished)
        return other

    def _counted_matches(self, member: Member) -> list[MatchScores]:
        """A final may have played more of some of them, which does not count for the rating."""
        every = [self._scores(match) for match in self.record.panel_matches(member, self.players)]
        blocks = min(member.blocks.get(self.players, 0), *map(len, every))
        return [one.until(blocks) for one in every]

    def panel_needs(self) -> list[tuple[Member, int]]:
        """Those that are not at rest, and how many blocks they need against each of the panel.

        What an entrant played before it went out still counts, whenever that was found. A student
        plays every block, so that nobody's late work can move a mark.
        """
        members = [member for member in self.members if member.label in self._competing]
        rated = [self._rated[member.label] for member in members]
        most = self.record.panel_blocks(self.players)
        needed = blocks_needed(rated, most, self._yardstick).tolist()
        needs = []
        for member, own, blocks in zip(members, rated, needed, strict=True):
            if member.student:
                blocks = most if len(own) else next(iter(look_sizes(most)))
            blocks = max(blocks, member.blocks.get(self.players, 0))
            if blocks > len(own) and not member.reason(self.players):
                needs.append((member, blocks))
        return needs

    @cached_property
    def by_rating(self) -> list[Member]:
        def rating(member: Member) -> float:
            own = self._rated[member.label]
            return round(float(own.mean()), 9) if len(own) else -np.inf

        return sorted(self.ranked, key=rating, reverse=True)

    @cached_property
    def _rivals(self) -> list[Member]:
        rated = (member for member in self.by_rating if len(self._rated[member.label]))
        return [member for member in rated if member.label in self._competing]

    @cached_property
    def challenges(self) -> list[Challenge]:
        """The panel may misjudge an entrant, so all who are not in the final meet the leader."""
        config = self.record.config
        if config.final < 2 or not config.challenges or not self._rivals[config.final :]:
            return []
        leader = self._rivals[0]
        tests = len(self._rivals) + math.perm(config.final, 2)
        yardstick = Yardstick(config.by, self._planned, alpha=ALPHA / tests)
        most = self.record.final_blocks(self.players)
        return [
            Challenge(one, leader, *challenge(self._gains(one, leader), most, yardstick))
            for one in self._rivals[config.final :]
        ]

    @cached_property
    def finalists(self) -> list[Member]:
        """The best by rating, and at most as many again of those who have beaten the leader."""
        size = self.record.config.final
        winners = sorted((one for one in self.challenges if one.gain), key=lambda one: -one.gain)
        joined = {one.member.label for one in winners[:size]}
        best = self._rivals[:size] + [one for one in self._rivals if one.label in joined]
        return best if len(best) > 1 else []

    @property
    def _final_yardstick(self) -> Yardstick:
        config = self.record.config
        size = len(self.finalists)
        return final_yardstick(config.by, self._planned, config.margin, size, self.players)

    @property
    def _meetings(self) -> list[tuple[Member, Member, bool]]:
        """Those with the leader and those of the final, and which are the latter."""
        met = [(one.member, one.leader, False) for one in self.challenges]
        return met + [(a, b, True) for a, b in permutations(self.finalists, 2)]

    def _meeting(self, a: Member, b: Member) -> Match:
        return self.record.as_played(Match(a.entrant, b.entrant, self.players))

    def _final_scores(self, a: Member, b: Member) -> MatchScores:
        scores = self._scores(match := self._meeting(a, b))
        return scores if match.entrant.identity == a.entrant.identity else scores.mirrored()

    def _gains(self, a: Member, b: Member) -> Floats:
        by = self.record.config.by
        return self._final_scores(a, b).of(by) - (1 / self.players if by == "wins" else 0)

    def _unplayed(self, needs: Iterable[tuple[Match, int]]) -> list[tuple[Match, int]]:
        short = {one.key: (one, blocks) for one, blocks in needs if blocks > len(self._scores(one))}
        return list(short.values())

    def final_needs(self) -> list[tuple[Match, int]]:
        """The matches against the leader come first, since they decide who is in the final."""
        most = self.record.final_blocks(self.players)
        first = ((self._meeting(one.member, one.leader), one.blocks) for one in self.challenges)
        return self._unplayed(first) or self._unplayed(
            (self._meeting(*pair), match_needs(self._gains(*pair), most, self._final_yardstick))
            for pair in permutations(self.finalists, 2)
        )

    @cached_property
    def finished(self) -> bool:
        return not (self.panel_needs() or self.final_needs())

    @cached_property
    def final(self) -> Final | None:
        pairs = permutations(enumerate(self.finalists), 2)
        gains = {(row, column): self._gains(a, b) for (row, a), (column, b) in pairs}
        labels = [member.label for member in self.finalists]
        return final_of(labels, gains, self.players, self._final_yardstick) if labels else None

    @cached_property
    def contenders(self) -> list[Member]:
        labels = {member.label for member in self.record.contenders}
        return [member for member in self.by_rating if member.label in labels]

    @property
    def shown(self) -> pd.DataFrame:
        """The standings without replaced versions."""
        return self.standings[self.standings["strategy"].isin(self._competing)]

    def are_level(self, labels: Sequence[str]) -> bool:
        """Whether they have scored the same in every block that they share."""
        rated = [self._rated[label] for label in labels]
        shared = min(map(len, rated))
        return shared > 0 and all(np.array_equal(one[:shared], rated[0][:shared]) for one in rated)

    def _calls(self, member: Member) -> list[int]:
        """With its retries, in its matches against the panel, the leader and the finalists."""
        matches = self.record.panel_matches(member, self.players)
        matches += [self._meeting(a, b) for a, b, _ in self._meetings if a is member or b is member]
        counts = np.zeros(2, int)
        for match in {one.key: one for one in matches}.values():
            side = int(match.entrant.identity != member.entrant.identity)
            own = self._scores(match).rows[:, [CALLS + side, RETRIES + side]]
            counts += own.sum(axis=0, dtype=int)
        return list(map(int, counts))

    @property
    def luck_removed(self) -> float:
        """The share of the ratings' variance, for the median entrant."""
        rated = [one for one in self._counted.values() if len(one[0]) > 2]
        shares = [
            removed(*(np.sum([match.of(by) for match in own], axis=0) for by in _WITH_AND_WITHOUT))
            for own in rated
        ]
        return float(np.median(shares)) if shares else 0.0

    @cached_property
    def standings(self) -> pd.DataFrame:
        """Replaced versions come last, and have no rank."""
        contenders = self.contenders
        above = surely_above([self._rated[one.label] for one in contenders], self._yardstick)
        ranges = zip(*rank_ranges(above).values(), strict=True)
        ranks = dict(zip((one.label for one in contenders), ranges, strict=True))
        alone = replace(self._yardstick, alpha=ALPHA)
        current = {member.label for member in self.record.current}
        out = [member for member in self.record.present if member.reason(self.players)]
        rows = []
        for member in self.by_rating + out:
            reason = member.reason(self.players)
            own = np.zeros(0) if reason else self._rated[member.label]
            counted = [] if reason else self._counted[member.label]
            row: list[Any] = [member.label, self.players, "out" if reason else "ranked", reason]
            row += [*_interval(alone, own), *ranks.get(member.label, (None, None))]
            row.append(len(own) * len(counted) * self.players)
            row += [int(sum(one.rows[:, at].sum() for one in counted)) for at in (FAULTS, DEATHS)]
            row += [member.student, member.label in current]
            rows.append(row + ([0, 0] if reason else self._calls(member)))
        rows.sort(key=lambda row: row[0] not in self._competing)
        nullable = {"rank_best": "Int64", "rank_worst": "Int64"}
        return pd.DataFrame(rows, columns=STANDINGS).astype(nullable)

    @property
    def lead(self) -> tuple[float, float, float] | None:
        """Of the first over the second, with its interval, on the deals that both have played."""
        rated = [self._rated[member.label] for member in self.contenders[:2]]
        if len(rated) < 2 or not (shared := min(map(len, rated))):
            return None
        gaps = rated[0][:shared] - rated[1][:shared]
        mean = float(gaps.mean())
        reach = replace(self._yardstick, alpha=ALPHA).reach(shared, ((gaps - mean) ** 2).sum())
        most = 1 if self._yardstick.by == "wins" else np.inf
        return mean, max(-most, mean - float(reach)), min(most, mean + float(reach))

    @cached_property
    def matches(self) -> pd.DataFrame:
        """A match that is in the final too has all its games here."""
        return self._matches(self._meetings)

    @cached_property
    def rated_matches(self) -> pd.DataFrame:
        """Those against the panel, with only the games that the ratings are from."""
        return self._matches([])

    def _matches(self, meetings: list[tuple[Member, Member, bool]]) -> pd.DataFrame:
        rated = {
            (member.label, opponent.label): (scores, False)
            for member in self.by_rating
            for opponent, scores in zip(self.record.panel, self._counted[member.label], strict=True)
        }
        met = {(a.label, b.label): (self._final_scores(a, b), final) for a, b, final in meetings}
        points = Yardstick("points", self._yardstick.planned)
        wins = replace(points, by="wins")
        by: Measure = "skill" if self._yardstick.by == "skill" else "points"
        rows = []
        for pair, (scores, of_final) in (rated | met).items():
            if games := len(scores) * self.players:
                score, won = _interval(points, scores.of(by)), _interval(wins, scores.of("wins"))
                rows.append([*pair, self.players, *score, games, *won, pair in rated, of_final])
        return pd.DataFrame(rows, columns=MATCHES)
