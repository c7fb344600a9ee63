"""Trying a strategy on a few fixed games, to see which files it uses and how it plays."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from time import monotonic
from typing import Any

from tourney.children.launch import PRELOADED
from tourney.engine.game import Game
from tourney.engine.play import packed_answer, settled
from tourney.engine.player import NO_FAULTS
from tourney.engine.strategy import Strategy, batching
from tourney.engine.turn import Turn
from tourney.engine.turns import Turns
from tourney.entrants.code import Code, Factory
from tourney.entrants.inspection import construct, imported, tell
from tourney.entrants.mirror import Uses

PRELOADED.append(__name__)

# The preset, the seats, the rounds, and whether the opponents hoard.
GAMES = [
    ("rummy-cube", 2, 2, True),
    ("classic", 3, 1, False),
    ("must-lay", 4, 1, False),
    ("rummy-cube", 2, 1, False),
]
SECONDS = 1.5  # After its first move. A slow strategy plays fewer.


@dataclass
class Trial:
    """What the child tells as it goes, which is kept if it dies or hangs."""

    uses: Uses = field(default_factory=Uses)
    moves: list[str] = field(default_factory=list)
    imported: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    """Of the import path, by name."""
    is_built: bool = False

    def hear(self, moves: list[str], *imports: list[str]) -> None:
        self.is_built = True
        self.moves += moves
        self.imported, self.folders = imports or (self.imported, self.folders)

    def differs_from(self, other: "Trial") -> bool:
        return any(one != two for one, two in zip(self.moves, other.moves, strict=False))


def _move(strategy: Strategy, turn: Turn, batched: bool) -> Any:
    if batched:
        return next(iter(strategy.play_many(Turns([turn]))))
    return settled(strategy.play(turn))


def _moves(factory: Factory, number: int, clock: float | None) -> Iterator[str]:
    from tourney.children.python import seed_generators  # That module is for children alone.

    preset, players, rounds, hoarding = GAMES[number]
    game = Game(players, rounds, preset, block=number)
    seed_generators(b"")
    strategy = factory()
    batched = bool(batching(type(strategy))) and number % 2 == 0
    told = 0
    while (turn := game.turn) or told < len(game.finished):
        try:
            if told < len(game.finished):
                told += 1
                settled(strategy.round_over(game.result(told - 1)))  # type: ignore[func-returns-value]
            elif turn and turn.seat:
                waits = hoarding and turn.pool_size and not turn.opening
                game.step(turn.winning_play() if waits else turn.best_play())
            elif turn:
                turn._dice.time_left = clock
                game.step(play := _move(strategy, turn, batched))
                yield str(packed_answer(play))
        except NO_FAULTS:
            raise
        except BaseException as error:
            if turn and not turn.seat:
                game.fault()
            yield type(error).__name__


def try_out(
    code: Code, name: str, parameters: dict[str, Any], most: int | None, clock: float | None
) -> None:
    """Builds it, and plays `most` moves, or as many as there is time for."""
    factory = construct(code, name, parameters)
    namespace = code.namespace

    def tell_of_imports() -> None:
        tell("trial", [], imported(code), namespace.import_folders() if namespace else [])

    tell_of_imports()
    moves = (move for number in range(len(GAMES)) for move in _moves(factory, number, clock))
    until = None
    for move in islice(moves, most):
        tell("trial", [move])
        until = until or monotonic() + SECONDS
        if most is None and monotonic() > until:
            break
    tell_of_imports()
