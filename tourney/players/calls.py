"""Calling an entrant that does not repeat: counting, the budget, and its service's errors."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import Any

from tourney.engine.play import is_bad_play, settled
from tourney.engine.player import NO_FAULTS, WAITING, Player, Unscorable
from tourney.engine.turn import Turn
from tourney.entrants.entrant import Entrant
from tourney.entrants.tracebacks import RemoteFault
from tourney.failures import Kind
from tourney.machine import MachineTrouble
from tourney.options import CONCURRENCY

PAUSES = (0.25, 0.75, 2.25, 6.75, 20.0)  # Seconds before each new try.
USUAL_CALLS = 15  # In a round, until an entrant has finished one.


class ServiceDown(MachineTrouble):
    """One turn of an entrant that does not repeat has failed too often."""


class Spent(MachineTrouble):
    """An entrant has no calls left for another game."""

    def __init__(self, label: str, most: int | None, midway: bool = False) -> None:
        told = f"has used as many of its {most:,} calls as whole games allow."
        if midway:
            told = (
                f"ran out of its {most:,} calls in a game, which is lost. It needs more than that."
            )
        super().__init__(f"{label} {told}")
        self.label = label


def account(entrant: Entrant) -> str:
    """One that meets itself in a league has a second label there."""
    return entrant.label.removesuffix(" (opponent)")


@dataclass
class Calls:
    """Those of one command, by entrant."""

    most: int | None = None
    concurrency: int = CONCURRENCY
    made: Counter[str] = field(default_factory=Counter)
    _in_rounds: Counter[str] = field(default_factory=Counter)
    _rounds: Counter[str] = field(default_factory=Counter)

    def left(self, entrant: Entrant) -> float:
        is_free = entrant.repeatable or self.most is None
        return math.inf if is_free else (self.most or 0) - self.made[account(entrant)]

    def spend(self, entrant: Entrant) -> None:
        if self.left(entrant) < 1:
            raise Spent(account(entrant), self.most, midway=not self.knows(entrant))
        self.made[account(entrant)] += 1

    def learn(self, entrant: Entrant, calls: int, rounds: int) -> None:
        self._in_rounds[account(entrant)] += calls
        self._rounds[account(entrant)] += rounds

    def knows(self, entrant: Entrant) -> bool:
        return account(entrant) in self._rounds

    def a_round(self, entrant: Entrant) -> float:
        """How many to expect."""
        own = account(entrant)
        return (self._in_rounds[own] + USUAL_CALLS) / (self._rounds[own] + 1)


class Called:
    """One seat's game. An error that is no bad play is the service's, and the turn is asked again.

    Unless it is `patient`, it sleeps through its pauses. `tell` logs an error, and words it.
    """

    def __init__(
        self,
        player: Player,
        entrant: Entrant,
        calls: Calls,
        patient: bool,
        tell: Callable[[BaseException], str],
    ) -> None:
        self._player = player
        self.entrant = entrant
        self._calls = calls
        self._patient = patient
        self._tell = tell
        self.round_over = player.round_over
        self.made = self.retries = self._failures = 0
        self._not_before = 0.0
        self._is_asked = False

    @property
    def seconds(self) -> float:
        return getattr(self._player, "seconds", 0.0)

    def play(self, turn: Turn) -> Any:
        while True:
            if not self._is_asked:
                if (pause := self._not_before - monotonic()) > 0:
                    if self._patient:
                        return WAITING
                    sleep(pause)
                self._calls.spend(self.entrant)
                self.made += 1
            self._is_asked = False
            try:
                answer = settled(self._player.play(turn))
            except Unscorable as error:
                if error.failure.kind not in (Kind.SLOW, Kind.SILENT):
                    raise
                self._pause(RemoteFault(error.failure.deed, f"It {error.failure}"))
            except NO_FAULTS:
                raise
            except BaseException as error:
                if is_bad_play(error):
                    self._failures = 0
                    raise
                self._pause(error)
            else:
                self._is_asked = answer is WAITING
                self._failures *= self._is_asked
                return answer

    def _pause(self, error: BaseException) -> None:
        told = self._tell(error)
        if self._failures == len(PAUSES):
            raise ServiceDown(
                f"{self.entrant.label} failed {len(PAUSES) + 1} times in one turn. It says that it "
                "does not repeat, so this is taken as trouble with its service, and nothing is "
                f"scored for it. The last time:\n{told}"
            ) from None
        self._not_before = monotonic() + PAUSES[self._failures]
        self._failures += 1
        self.retries += 1
