"""Replaying a stored game: the stored plays go through the engine again, with no strategy."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import attrgetter

from tourney.engine.game import Game, dealt_round, summon, write_script
from tourney.engine.history import PastTurn, read_log
from tourney.engine.kernel.state import ADDED, ROUND
from tourney.engine.play import make_play
from tourney.engine.scoreboard import Scoreboard
from tourney.engine.turn import Turn
from tourney.engine.view import tiles_of
from tourney.errors import IllegalPlay, InputError
from tourney.jit import fields
from tourney.solver.packing import pack
from tourney.solver.rearrangement import rearrange
from tourney.tabletop.melds import Meld
from tourney.tabletop.rules import Rules
from tourney.tabletop.tiles import CODES, JOKER, Tile, rack_code, tile_set

_CODE = attrgetter("code")


@dataclass(frozen=True)
class ReplayedTurn:
    seen: PastTurn
    drew: list[Tile]
    racks: list[list[Tile]]
    table: list[Meld]
    """As it stands after the turn, with the melds that were not touched where they were."""
    laid: tuple[Tile, ...]
    """With each joker as that table shows it."""
    renamed: list[tuple[Tile, Tile]]


@dataclass(frozen=True)
class ReplayedRound:
    racks: list[list[Tile]]
    pool: list[Tile]
    start_draws: list[list[Tile | None]]
    starter: int
    turns: list[ReplayedTurn]
    end: str
    winner: int
    scores: list[int]

    @property
    def blocked(self) -> bool:
        return self.end == "blocked"


def _feed(game: Game, history: Sequence[PastTurn]) -> None:
    """Makes the stored plays, for as long as they are legal."""
    with suppress(IllegalPlay):
        while (turn := game.turn) and turn.number < len(history):
            past = history[turn.number]
            tiles = past.plays[-1 if turn.opened_with else 0]
            # After a fault the engine may have laid for the player.
            if past.fault and (turn.opened_with or len(past.added) == len(past.laid)):
                game.fault()
            else:
                game.step(make_play(turn, pack(tile.code for tile in tiles)) if tiles else None)


def _as_chosen(turn: PastTurn) -> PastTurn:
    """A completed play is fed whole, so the engine has nothing to add the second time."""
    return replace(turn, added=()) if turn.added else turn


def _turns(
    history: Sequence[PastTurn], racks: list[list[Tile]], pool: list[Tile], rules: Rules
) -> list[ReplayedTurn]:
    tiles = tile_set(rules.joker_points)
    turns = []
    drawn = 0
    table: list[Meld] = []
    for turn in history:
        drew = pool[drawn : drawn + turn.drawn]
        drawn = drawn + turn.drawn
        rack = racks[turn.seat] + drew
        for tile in turn.laid:
            rack.remove(tiles[rack_code(tile.code)])
        racks = [
            sorted(rack, key=_CODE) if seat == turn.seat else other
            for seat, other in enumerate(racks)
        ]
        table, laid, renamed = rearrange(table, turn.laid, rules) if turn.laid else (table, (), [])
        turns.append(ReplayedTurn(turn, drew, racks, table, laid, renamed))
    return turns


def replay_round(
    rules: Rules, players: int, seed: int, block: int, number: int, log: bytes
) -> ReplayedRound:
    tiles = tile_set(rules.joker_points)
    memory = dealt_round(rules, players, seed, block, number)
    dealt = fields(bytes(memory), ROUND)
    zeros = (0,) * players
    starter = int(dealt["public"]["starter"])
    readable = not any(CODES <= byte < ADDED or byte == JOKER for byte in log)
    history = read_log(log, starter, players, tiles) if readable else ()
    if history and history[-1].fault and len(history) <= players:
        summon(memory, history[-1].seat)  # It may have been out of time from an earlier round.
    game = Game.midway(memory, Scoreboard(rules, number, number + 1, zeros, zeros), seed, block)
    _feed(game, history)
    # Compared turn by turn, since the order of the tiles within one is free.
    again = read_log(game.finished[0].log, starter, players, tiles) if game.over else ()
    if not again or list(map(_as_chosen, again)) != list(map(_as_chosen, history)):
        raise InputError(f"the stored moves of round {number} do not fit its deal and rules")

    racks = [list(tiles_of(bytes(rack), tiles)) for rack in dealt["racks"][:players].tolist()]
    pool = [tiles[code] for code in dealt["pool"][: dealt["public"]["pool_size"]][::-1].tolist()]
    draws = dealt["start_draws"][: dealt["start_draw_count"], :players].tolist()
    result = game.result()
    return ReplayedRound(
        racks=racks,
        pool=pool,
        start_draws=[[None if code < 0 else tiles[code] for code in draw] for draw in draws],
        starter=starter,
        turns=_turns(history, racks, pool, rules),
        end=result.end,
        winner=result.winner,
        scores=list(result.scores),
    )


def turn_at(
    rules: Rules,
    players: int,
    seed: int,
    block: int,
    number: int,
    log: bytes,
    count: int,
    again: bool,
) -> Turn:
    """Turn `count` of a stored round, or its second part if `again`. It knows no scores."""
    zeros = (0,) * players
    memory = dealt_round(rules, players, seed, block, number)
    write_script(memory, log)
    game = Game.midway(memory, Scoreboard(rules, number, number + 1, zeros, zeros), seed, block)
    while turn := game.turn:
        if turn.number == count and bool(turn.opened_with) == again:
            return turn
        game.follow(turn)
    raise InputError(f"the stored moves of round {number} do not fit its deal and rules")
