"""Spreading the calls that --max-calls allows an entrant over its matches."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from tourney.entrants.entrant import Entrant
from tourney.jobs.league.ranking.scores import MatchScores
from tourney.jobs.league.record import LeagueRecord, Match
from tourney.players.calls import Calls, account

FINAL_SHARE = 1 / 4  # Of its calls, which an entrant keeps for after its rating.
MARGIN = 1.1


class Budget:
    def __init__(
        self, record: LeagueRecord, calls: Calls, scores: Callable[[Match], MatchScores]
    ) -> None:
        self._record = record
        self._calls = calls
        self._scores = scores
        self.spent: set[str] = set()
        """Those that have no calls for another game."""
        self.short: set[str] = set()
        """Those that have been given fewer blocks than were wanted."""

    def allows(self, match: Match) -> bool:
        return self.spent.isdisjoint(map(account, match[:2]))

    def _limited(self, match: Match) -> Iterator[tuple[Entrant, float]]:
        """The sides that have a budget, and what a block costs each."""
        rounds = self._record.config.rounds * match.players
        for side, seats in ((match.entrant, 1), (match.opponent, match.players - 1)):
            if self._calls.left(side) < math.inf:
                # Until its calls a round are known, it only gets as far as to find them out.
                doubt = MARGIN if self._calls.knows(side) else 2
                yield side, doubt * seats * rounds * self._calls.a_round(side)

    def _left(self, side: Entrant) -> float:
        return 0 if account(side) in self.spent else self._calls.left(side)

    def for_the_panel(self, matches: Sequence[Match], wanted: int) -> int:
        """How many blocks an entrant can have in each of these."""
        config = self._record.config
        have = [len(self._scores(match)) for match in matches]
        if not all(map(self.allows, matches)):
            self.short |= self.spent
            return min(wanted, *have)
        for side, cost in self._limited(matches[0]._replace(opponent=matches[0].entrant)):
            has_final = config.final > 1 and len(self._record.competing) > 1
            kept = FINAL_SHARE * (self._calls.most or 0) * has_final * (min(have) > 1)
            spare = max(0, self._left(side) - kept) / len(config.players)
            if (most := max(2, int((sum(have) + spare / cost) / len(matches)))) < wanted:
                self.short.add(account(side))
                return max(most, min(wanted, *have))
            break
        return wanted

    def for_the_final(self, needs: Sequence[tuple[Match, int]]) -> list[tuple[Match, int]]:
        """Each side's open matches share what it has left."""
        sharing = Counter(account(side) for match, _ in needs for side in match[:2])
        found = []
        for match, wanted in needs:
            have, blocks = len(self._scores(match)), wanted
            for side, cost in self._limited(match):
                blocks = min(blocks, have + int(self._left(side) / cost / sharing[account(side)]))
                self.short |= {account(side)} if blocks < wanted else set()
            found += [(match, blocks)] if blocks > have else []
        return found
