"""Replaying a stored game: the stored plays go through the engine again, with no strategy."""

from collections.abc import Sequence
from dataclasses import dataclass

from tourney.engine.history import PastTurn, read_log
from tourney.engine.kernel.state import ROUND
from tourney.engine.kernel.turns import BEGIN, FAULTED, MOVE
from tourney.engine.round import Round
from tourney.engine.view import expand
from tourney.errors import InputError
from tourney.jit import fields
from tourney.solver.packing import pack
from tourney.solver.rearrangement import rearranged
from tourney.tabletop.melds import Meld
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import CODES, JOKER, Tile, rack_code, tile_set


@dataclass(frozen=True)
class ReplayedTurn:
    seen: PastTurn
    drew: list[Tile]
    racks: list[list[Tile]]
    table: list[Meld]
    """As it stands after the turn, with the melds that were not touched where they were."""


@dataclass(frozen=True)
class ReplayedRound:
    racks: list[list[Tile]]
    pool: list[Tile]
    start_draws: list[list[Tile | None]]
    starter: int
    turns: list[ReplayedTurn]
    blocked: bool
    winner: int
    scores: list[int]


def _feed(state: Round, history: Sequence[PastTurn]) -> bool:
    """Makes the stored plays. Returns whether they took the round to its end."""
    seat = state.advance(BEGIN, 0, 0)
    while seat >= 0 and (number := int(state.state["public"]["turn"])) < len(history):
        turn = history[number]
        seat = state.advance(
            FAULTED if turn.fault else MOVE, *pack(tile.code for tile in turn.laid)
        )
    return bool(state.state["over"])


def replay_round(
    rules: Rules, players: int, seed: int, block: int, number: int, log: bytes
) -> ReplayedRound:
    tiles, state = tile_set(rules.joker_points), Round(rules, players)
    state.deal(seed, block, number)
    dealt = fields(bytes(state.memory), ROUND)
    starter = int(dealt["public"]["starter"])
    readable = not any(CODES <= byte < 128 or byte == JOKER for byte in log)
    history = read_log(log, starter, players, tiles) if readable else ()
    # Compared turn by turn, since the order of the tiles within one is free.
    if not _feed(state, history) or read_log(state.log, starter, players, tiles) != history:
        raise InputError(f"the stored moves of round {number} do not fit its deal and rules")
    racks = first_racks = [
        [tiles[code] for code in expand(rack.tolist())] for rack in dealt["racks"][:players]
    ]
    pool = [tiles[code] for code in dealt["pool"][: dealt["public"]["pool_size"]][::-1]]
    draws = dealt["start_draws"][: dealt["start_draw_count"], :players]
    turns: list[ReplayedTurn] = []
    table: list[Meld] = []
    drawn = 0
    for turn in history:
        drew, drawn = pool[drawn : drawn + turn.drawn], drawn + turn.drawn
        rack = racks[turn.seat] + drew
        for tile in turn.laid:
            rack.remove(tiles[rack_code(tile.code)])
        racks = [sorted(rack) if seat == turn.seat else other for seat, other in enumerate(racks)]
        table = rearranged(table, turn.laid, rules) if turn.laid else table
        turns.append(ReplayedTurn(turn, drew, racks, table))
    outcome = state.state["outcome"]
    return ReplayedRound(
        racks=first_racks,
        pool=pool,
        start_draws=[[None if code < 0 else tiles[code] for code in draw] for draw in draws],
        starter=starter,
        turns=turns,
        blocked=bool(outcome["blocked"]),
        winner=int(outcome["winner"]),
        scores=outcome["score"][:players].tolist(),
    )
