"""Keeping several games under way while each waits for a call, within the entrants' budgets."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import sleep

from pydantic import ConfigDict, TypeAdapter

from tourney.masking import masked
from tourney.players.calls import Called, Calls, Spent, account
from tourney.store.files import write_atomically
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule
from tourney.workers.recording import Played

MARGIN = 0.3  # Of a game's expected calls, which are held back since it may be a long one.
_AS_JSON = TypeAdapter(
    list[Played], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
)


@dataclass
class Sitdown:
    """A game that is under way. Its `moves` pause whenever a call has not been answered."""

    game: int
    slot: int | None
    """Which of the overlapping games it is, if they do overlap."""
    seating: tuple[int, ...]
    played: Played = field(default_factory=Played)
    called: list[Called] = field(default_factory=list)
    moves: Iterator[None] = field(default_factory=lambda: iter(()))


class Overlap:
    """It plays ahead of the block that is asked for, and keeps those games for later blocks."""

    def __init__(
        self,
        manifest: Manifest,
        calls: Calls,
        moves: Callable[[Sitdown], Iterator[None]],
        secrets: dict[str, str],
    ) -> None:
        self._manifest = manifest
        self._schedule = Schedule.of(manifest)
        self._calls = calls
        self._moves = moves
        self._secrets = secrets
        self.under_way: dict[int, Sitdown] = {}
        self._over: dict[int, Played] = {}
        self._next = 0
        self.unsaved: Path | None = None
        """Where each finished game is kept until its block is stored, so that no stop loses it."""

    def block(self, number: int, stop: int) -> list[Played]:
        """The games of a block. No game of block `stop` or a later one is begun."""
        size = self._schedule.games_per_block
        games = range(number * size, (number + 1) * size)
        if games.start not in self._over and games.start not in self.under_way:
            self._next = games.start
        while not all(game in self._over for game in games):
            if not self._begin(stop * size):
                sleep(0.001)
                for sitdown in list(self.under_way.values()):
                    self._go_on(sitdown)
        return [self._over.pop(game) for game in games]

    def _begin(self, stop: int) -> bool:
        game = self._next
        if game >= stop or len(self.under_way) >= self._calls.concurrency:
            return False
        if not (game in self._over or game in self.under_way or self._take_up(game)):
            if not self._can_afford(game):
                return False
            slots = set(range(self._calls.concurrency))
            slot = min(slots - {one.slot for one in self.under_way.values()})
            seating = self._schedule.seating(game)
            sitdown = Sitdown(game, slot if self._manifest.waits else None, seating)
            self.under_way[game] = sitdown
            sitdown.moves = self._moves(sitdown)
            self._go_on(sitdown)
        self._next += 1
        return True

    def _can_afford(self, game: int) -> bool:
        """A game that is begun should also be ended, or its calls are wasted."""
        calls = self._calls
        seated = [self._manifest.entrants[one] for one in self._schedule.seating(game)]
        for entrant in seated:
            each = calls.a_round(entrant) * self._manifest.config.rounds
            due = seated.count(entrant) * (1 + MARGIN) * each + sum(
                max(0, each - seat.made) + MARGIN * each
                for one in self.under_way.values()
                for seat in one.called
                if seat.entrant is entrant
            )
            if due > calls.left(entrant):
                if self.under_way:
                    return False
                if calls.knows(entrant):
                    raise Spent(account(entrant), calls.most)
        return True

    def _go_on(self, sitdown: Sitdown) -> None:
        for _ in sitdown.moves:
            return
        for seat in sitdown.called:
            self._calls.learn(seat.entrant, seat.made, self._manifest.config.rounds)
        self._over[sitdown.game] = self.under_way.pop(sitdown.game).played
        if self.unsaved:
            text = _AS_JSON.dump_json([sitdown.played], warnings=False).decode()
            write_atomically(self.unsaved / f"{sitdown.game}.json", masked(text, self._secrets))

    def _take_up(self, game: int) -> bool:
        with suppress(OSError, ValueError):
            if self.unsaved:
                (self._over[game],) = _AS_JSON.validate_json(
                    (self.unsaved / f"{game}.json").read_bytes()
                )
        return game in self._over
