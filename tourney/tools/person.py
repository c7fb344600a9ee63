"""A person's seat at the table, in the terminal."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from itertools import cycle, islice
from typing import Any

import numpy as np

from tourney.analysis.games import ranks_and_shares
from tourney.config.request import request
from tourney.engine.game import Game
from tourney.engine.history import PastTurn, read_log
from tourney.engine.kernel.menu import MENU
from tourney.engine.kernel.state import OUTCOME
from tourney.engine.play import Play
from tourney.engine.player import Player, Unscorable
from tourney.engine.referee import Fault, Referee
from tourney.engine.scoreboard import RoundResult
from tourney.engine.turn import Turn
from tourney.entrants.roster import StrategyLike
from tourney.entrants.tracebacks import explain
from tourney.errors import IllegalPlay, InputError, RunError
from tourney.jit import fields
from tourney.players.seating import Players
from tourney.players.supervision import Sitting
from tourney.report.numerals import counted, listed
from tourney.report.terminal import say, tell
from tourney.report.tiles import show_past_turn, show_round_end, show_tiles, show_turn
from tourney.spelling import fold
from tourney.tabletop.tiles import TILES, Tile
from tourney.tools.options import SittingOptions

HELP = (
    "Type the tiles to lay, such as r5 r6 j=r7 or b3-6. The table is rearranged for you. "
    f"Or type {', '.join(MENU)}, hint or quit."
)
_WORDS = {fold(entry): entry for entry in (*MENU, "hint", "help", "quit", "yes", "no")}
_WORDS |= {
    "pass": "nothing",
    "draw": "nothing",
    "q": "quit",
    "exit": "quit",
    "?": "help",
    "y": "yes",
    "n": "no",
    "": "help",
}


class _Left(KeyboardInterrupt):
    """The person has quit."""


def _penalty(turn: Turn, play: Play | None) -> str:
    """What holding back would bring, in words. Empty if this play is free."""
    if not (play.penalty if play else turn.rules.lay_all != "off"):
        return ""
    if turn.rules.holding_back == "forbidden":
        return "More can be laid, and nobody may hold back, so the rest would be laid for you."
    drawn = counted(min(turn.rules.penalty_tiles, turn.pool_size), "tile")
    return f"More can be laid, so that draws the penalty of {drawn}."


def _read(turn: Turn) -> Play | None:
    """Asks until there is a legal play, and the person knows what it costs."""
    offered: list[Play | None] = []
    while True:
        try:
            line = input("> ")
        except EOFError:
            raise _Left from None
        word = _WORDS.get(fold(line), "")
        if word == "quit":
            raise _Left
        if word == "yes" and offered:
            return offered[0]
        if word == "hint":
            show_tiles(
                "The most that you can lay: ", ((most := turn.from_menu("all")) and most.laid) or ()
            )
            continue
        if word in ("help", "yes", "no"):
            offered = []
            tell(HELP)
            continue
        try:
            play = turn.from_menu(word) if word else turn.lay(line)
        except (InputError, IllegalPlay) as error:
            tell(f"{error}".removesuffix(".") + ". Try again, or type help.", "yellow")
            continue
        if play in offered or not (penalty := _penalty(turn, play)):
            return play
        offered = [play]
        tell(f"{penalty} Type yes to do it, or another play.", "yellow")


class Person:
    """It has seat 0, and is shown only what that seat may know."""

    def __init__(self, game: Game, names: list[str]) -> None:
        self._game = game
        self._names = names
        self._round = self._shown = 0
        self._held: Counter[Tile] | None = None

    def _catch_up(self, history: Sequence[PastTurn]) -> None:
        if self._held is None:
            say(f"\nRound {self._round + 1}", "bold")
        for past in history[self._shown :]:
            show_past_turn(self._names[past.seat], past)
        self._shown = len(history)

    def play(self, turn: Turn) -> Play | None:
        self._catch_up(turn.history)
        say()
        drawn = Counter(turn.rack) - self._held if self._held else Counter()
        show_turn(turn, self._names, list(drawn.elements()))
        play = _read(turn)
        self._held = Counter(play.rack if play else turn.rack)
        return play

    def round_over(self, result: RoundResult) -> None:
        ended = self._game.finished[self._round]
        starter = int(fields(ended.outcome, OUTCOME)["starter"])
        self._catch_up(read_log(ended.log, starter, len(self._names), TILES))
        self._round += 1
        self._shown = 0
        self._held = None
        totals = np.sum([one.scores for one in self._game.results[: self._round]], axis=0)
        show_round_end(result, self._names, totals.tolist())


def _winners(game: Game, names: list[str]) -> str:
    ranks = ranks_and_shares(np.array([game.scores]), np.array([game.rounds_won]), game.rules)[0][0]
    winners = [name for name, rank in zip(names, ranks, strict=True) if rank == 1]
    return f"The game goes to {listed(winners)}."


def sit_down(opponents: Sequence[StrategyLike], options: Mapping[str, Any]) -> None:
    """Plays one game. Spare seats are filled with more copies of the opponents."""
    asked = request(None, options, SittingOptions)
    config = asked.config
    roster = asked.roster()
    for given in opponents:
        roster.enter(given)
    roster.catalogue.report_oddities()
    seats = config.players or min(4, 1 + len(roster.entrants))
    if len(roster.entrants) >= seats:
        raise InputError(f"{len(roster.entrants)} opponents and you do not fit into {seats} seats")
    seated = list(islice(cycle(roster.entrants), seats - 1))
    copies = len(seated) > len(roster.entrants)
    names = [
        "you",
        *(f"{one.label} ({seat})" if copies else one.label for seat, one in enumerate(seated, 1)),
    ]
    limits = replace(asked.limits(), isolation=config.isolation or "process")
    with Players() as players:
        players.provide(roster.bundles)

        def on_fault(fault: Fault) -> None:
            say(
                f"{names[fault.seat]} faults:\n{explain(fault.error, players.plugins)[1]}",
                "bold red",
            )

        def listen(log: bytes) -> None:
            say(log.decode(errors="replace").rstrip("\n"), "dim", stderr=True)

        referee = Referee(asked.rules(), seats, config.rounds, config.seed, on_fault)
        game = referee.deal(0)
        tell(
            f"{counted(config.rounds, 'round')} under {game.rules}, with seed {config.seed}.",
            "bold",
        )
        tell(f"{HELP} When you can lay nothing, a tile is drawn for you.")
        with suppress(ImportError):
            import_module("readline")  # It gives `input` arrow keys and a history.
        try:
            table: list[Player] = [Person(game, names)]
            for referee.seat, one in enumerate(seated, 1):
                table.append(
                    players.maker(one, players.processes(one, limits, listen))(
                        Sitting(referee.seat)
                    )
                )
            referee.play_game(table, game)
        except _Left:
            say("You have left the table.")
        except Unscorable as error:
            raise RunError(f"{names[referee.seat]} {error}") from None
        else:
            say(f"\n{_winners(game, names)}", "bold")
