"""Where a strategy's time goes, by function."""

import cProfile
from itertools import product
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from tourney.children.limits import Limits
from tourney.engine.game import Game
from tourney.engine.legal_plays import list_plays
from tourney.engine.play import settled
from tourney.engine.strategy import Strategy
from tourney.engine.turn import Turn
from tourney.entrants.candidates import Candidate
from tourney.entrants.catalogue import bundled
from tourney.entrants.code import Code, Factory
from tourney.entrants.entrant import Entrant
from tourney.entrants.files import Bundle
from tourney.messages import notify
from tourney.tabletop.rules import PRESETS

SECONDS = 2.0
ROWS = 12


class Share(NamedTuple):
    function: str
    place: str
    """Its file and line, if it is the user's own."""
    calls_a_move: float
    total: float
    """The share of the strategy's time, with all that it calls."""
    own: float | None
    """The share without that, for a function of the user's."""


def _answer(strategy: Strategy, turn: Turn) -> Any:
    return settled(strategy.play(turn))


def _play(factory: Factory, profiler: cProfile.Profile, number: int) -> int:
    """One round among hoarders or prompt players, by turns. Returns the strategy's moves."""
    preset, players = list(product(PRESETS, (2, 3, 4)))[number % (3 * len(PRESETS))]
    game = Game(players, 1, preset, block=number)
    strategy = factory()
    other = bundled("hoarder" if number % 2 else "most-tiles")()
    moves = 0
    while turn := game.turn:
        if turn.seat:
            game.step(other.play(turn))
            continue
        moves += 1
        try:
            game.step(profiler.runcall(_answer, strategy, turn))
        except Exception:  # The check itself tells of faults.
            game.fault()
    return moves


def profile_in(code: Code, parameters: dict[str, Any]) -> list[Share]:
    """The user's functions, and whatever they call directly. Other code's insides are left out."""
    factory = code.factory(parameters)
    profiler = cProfile.Profile()
    began = monotonic()
    moves = rounds = 0
    while not moves or monotonic() - began < SECONDS:
        moves += _play(factory, profiler, rounds)
        rounds += 1
    profiler.create_stats()
    stats: dict[Any, Any] = profiler.stats
    whole = sum(inside for _, _, inside, _, _ in stats.values())
    root = (
        code.root if code.source.kind != "installed" else Path(code.module().__file__ or "").parent
    )

    def is_own(function: tuple[str, int, str]) -> bool:
        return Path(function[0]).is_relative_to(root)

    # A list of plays is made as it is read, which is often inside `min`, `max` or `list`.
    listing = next((found for one, found in stats.items() if one[2] == list_plays.__name__), None)
    readers = {reader: one[3] for reader, one in listing[4].items()} if listing else {}
    shares = []
    for function, (_, calls, inside, total, callers) in stats.items():
        file, line, name = function
        if is_own(function):
            place = f"{Path(file).relative_to(root).as_posix()}, line {line}"
            shares.append(Share(name, place, calls / moves, total / whole, inside / whole))
        elif name != list_plays.__name__ and (
            direct := [one for caller, one in callers.items() if is_own(caller)]
        ):
            calls, _, _, total = map(sum, zip(*direct, strict=True))
            total += sum(readers.values()) if name == "plays" else -readers.get(function, 0)
            name = name if file == "~" else f"{Path(file).stem}.{name}"
            shares.append(Share(name, "", calls / moves, total / whole, None))
    return sorted(shares, key=lambda share: -share.total)[:ROWS]


def profile_of(entrant: Entrant, bundle: Bundle, limits: Limits) -> list[Share]:
    """It is played in a child, as always."""
    if entrant.source.kind == "program":
        notify(f"{entrant.label} is a program, so profile it with the tools of its own language.")
        return []
    return Candidate.of(entrant, bundle).ask(
        profile_in,
        entrant.sealed_parameters,
        limits=limits,
        place=f"{entrant.label} cannot be profiled",
        seconds=SECONDS + 10 * limits.import_seconds,
    )
