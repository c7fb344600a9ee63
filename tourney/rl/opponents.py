"""The strategies that an environment's agent plays against, in the learner's own process."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from os import PathLike
from typing import Any

import numpy as np
from numpy.random import get_bit_generator, set_bit_generator  # type: ignore[attr-defined]

from tourney.children.limits import Limits
from tourney.engine.answers import Answers, ManyPlayer, OneByOne
from tourney.engine.play import Play, settled
from tourney.engine.player import Player, listens
from tourney.engine.scoreboard import RoundResult
from tourney.engine.strategy import Strategy
from tourney.engine.turn import Turn
from tourney.engine.turns import Turns
from tourney.entrants.catalogue import Catalogue, is_ours
from tourney.entrants.entrant import Entrant
from tourney.entrants.file_trees import user_path
from tourney.entrants.files import Bundle, File
from tourney.entrants.importing import Namespace
from tourney.entrants.roster import Roster, StrategyLike
from tourney.errors import InputError
from tourney.messages import notify
from tourney.players.seating import Players
from tourney.players.supervision import Sitting

_SPARE_BITS = np.random.MT19937(0)


def _seed(key: bytes) -> None:
    from tourney.children.python import seed_generators  # Loads all of the engine.

    seed_generators(key)


@contextmanager
def playing(any_users: bool) -> Iterator[None]:
    """Opponents run in here. If any is a user's, the learner's generators are put aside."""
    if not any_users:
        yield
        return
    python = random.getstate()
    numpy = np.random.get_state(legacy=False)
    bits = get_bit_generator()
    set_bit_generator(_SPARE_BITS)
    try:
        yield
    finally:
        Namespace.leave()
        random.setstate(python)
        set_bit_generator(bits)
        if numpy["has_gauss"]:  # Setting a state is slow, and only a spare normal draw is lost.
            np.random.set_state(numpy)


class _Seeded:
    """A user's player. Seeding each call is far quicker than keeping each game's state."""

    def __init__(self, make: Callable[[], Player], key: bytes) -> None:
        self._keys = (b"%b %d" % (key, call) for call in count())
        _seed(key)
        self._player = make()

    def play(self, turn: Turn) -> Play | None:
        _seed(next(self._keys))
        return self._player.play(turn)

    def round_over(self, result: RoundResult) -> None:
        if listens(self._player):
            _seed(next(self._keys))
            settled(self._player.round_over(result))  # type: ignore[func-returns-value]


class _SeededMany:
    """A user's `play_many`. Each call is seeded by its first turn."""

    def __init__(self, player: ManyPlayer) -> None:
        self._player = player
        self.listens = player.listens
        self.round_over = player.round_over

    def answer(self, turns: Turns) -> Answers:
        first = turns[0]
        _seed(b"%b %d %d" % (first._dice._key, first.round, first.number))
        return self._player.answer(turns)


class Opponents:
    """Copies of strategies, as they were when they were given. A pickled one loads them again."""

    def __init__(self, entrants: list[Entrant], bundles: Mapping[str, Bundle]) -> None:
        self.entrants = entrants
        self.any_users = not all(map(is_ours, entrants))
        # In memory, since a pickled copy may outlive the scratch files.
        self._bundles = {
            folder: {name: File.of(file.read(), file.runnable) for name, file in bundle.items()}
            for folder, bundle in bundles.items()
        }
        self._players = Players()
        self._players.provide(self._bundles)
        self.close = self._players.close
        self._processes = [
            self._players.processes(one, Limits("none"), lambda _: None) for one in entrants
        ]
        self._makers = [self._loaded(self._players.maker, number) for number in range(len(self))]

    @classmethod
    def of(
        cls,
        given: Sequence[StrategyLike],
        players: int | None,
        plugins: Sequence[str],
        quiet: bool = False,
    ) -> "Opponents":
        roster = Roster(Catalogue([user_path(plugin) for plugin in plugins]), quiet=quiet)
        for one in [given] if isinstance(given, str | PathLike | Strategy | type) else given:
            roster.enter(one)
        if not 1 <= len(roster.entrants) < (players or 4):
            raise InputError(
                f"opponents: give at least one and at most {(players or 4) - 1}, one for each "
                f"other seat, not {len(roster.entrants)}"
            )
        for entrant in roster.entrants:
            if entrant.source.kind == "object" and not quiet:
                notify(f"{entrant.label} plays as a frozen copy. set_opponents() takes a new one.")
        return cls(roster.entrants, roster.bundles)

    def __len__(self) -> int:
        return len(self.entrants)

    def __reduce__(self) -> tuple[Any, ...]:
        return Opponents, (self.entrants, self._bundles)

    def _loaded(self, load: Callable[..., Any], number: int, *more: Any) -> Any:
        with playing(self.any_users):
            if self.any_users:
                _seed(b"")  # For what is drawn at import, as in a run.
            return load(self.entrants[number], self._processes[number], *more)

    def player(self, number: int, sitting: Sitting, key: bytes) -> Player:
        """A fresh one for a game. The `key` is that of its seat's dice."""
        make: Callable[[], Player] = partial(self._makers[number], sitting)
        return make() if is_ours(self.entrants[number]) else _Seeded(make, key)

    def many(self, number: int, key_of: Callable[[int], bytes]) -> ManyPlayer:
        """For games in flight. `key_of` gives a chair's key."""
        if not self.entrants[number].batched:
            return OneByOne(lambda chair: self.player(number, Sitting(chair=chair), key_of(chair)))
        player: ManyPlayer = self._loaded(self._players.many, number, Sitting())
        return player if is_ours(self.entrants[number]) else _SeededMany(player)
