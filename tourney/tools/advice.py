"""Asking strategies what they would play in a typed position."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tourney.config.request import Request
from tourney.engine.player import NO_FAULTS, Unscorable
from tourney.engine.solution import Solution, solution_of
from tourney.engine.turn import Turn
from tourney.entrants.entrant import Entrant
from tourney.entrants.tracebacks import explain
from tourney.errors import InputError, RunError
from tourney.messages import quoted
from tourney.players.seating import Players
from tourney.players.supervision import Sitting
from tourney.tabletop.rules import Rules


@dataclass(frozen=True)
class Answer:
    """What a strategy's turn comes to."""

    solution: Solution
    penalty: bool = False
    completed: bool = False
    """Whether the engine had to add tiles to its play."""
    fault: str | None = None

    def as_json(self) -> dict[str, Any]:
        flags = {"penalty": self.penalty, "completed": self.completed, "fault": self.fault}
        return self.solution.as_json() | flags


def typed_turn(
    typed: Solution, rules: Rules, opening: bool, opponents: Sequence[str], pool: int | None
) -> Turn:
    """Tiles that cannot be seen are in racks or in the pool, so each figure gives the other."""

    def holding(sizes: list[int] | None) -> Turn:
        return Turn(
            typed.rack_before, typed.table_before, opening=opening, rules=rules, opponents=sizes
        )

    words = " ".join(opponents).replace(",", " ").split()
    if not all(word.isdecimal() and len(word) < 4 for word in words):
        raise InputError(
            f"opponents: {quoted(','.join(opponents))} is not rack sizes, such as 9,12"
        )
    turn = holding([int(word) for word in words] or None)
    unseen = len(turn.unseen)
    if pool is None or pool == turn.pool_size:
        return turn
    if words:
        raise InputError(
            f"pool: {unseen} tiles are out of sight and the opponents hold {sum(turn.opponents)}, "
            f"so the pool has {turn.pool_size}. Is the whole table typed? Or leave out --pool."
        )
    if not 0 <= pool < unseen:
        raise InputError(f"pool: {unseen} tiles are out of sight, so give 0 to {unseen - 1}")
    return holding([unseen - pool])


def _answer(
    asked: Request, players: Players, entrant: Entrant, turn: Turn, typed: Solution
) -> Answer:
    nothing = solution_of(turn, typed.table_before, ())
    if not typed.laid:
        return Answer(nothing)  # In a game, nobody is asked who can only draw.
    processes = players.processes(entrant, asked.limits(), lambda _: None)
    game = turn.imagine()
    try:
        player = players.maker(entrant, processes)(Sitting())
        while (now := game.turn) and now.number == turn.number:  # An opening may go on.
            game.step(player.play(now))
    except Unscorable as error:
        raise RunError(f"{entrant.label} {error}") from None
    except NO_FAULTS:
        raise
    except BaseException as error:
        return Answer(nothing, fault=explain(error, players.plugins)[1])
    seen = game.seen_by(turn.seat).history[0]
    return Answer(solution_of(turn, typed.table_before, seen.laid), seen.penalty, seen.completed)


def advice(asked: Request, turn: Turn, typed: Solution) -> dict[str, Answer]:
    """By label. Each is asked in a process of its own, as on the first turn of a game."""
    roster = asked.roster()
    asked.enter(roster, "ask")
    roster.catalogue.report_oddities()
    with Players() as players:
        players.provide(roster.bundles)
        return {one.label: _answer(asked, players, one, turn, typed) for one in roster.entrants}
