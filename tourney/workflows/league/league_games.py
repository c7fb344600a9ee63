"""Picking a league's games for its pages: typical ones, faults and exhibitions."""

from contextlib import suppress
from typing import Any

import numpy as np

from tourney.errors import InputError
from tourney.report.commands import command
from tourney.report.pages import Replays
from tourney.tournament.league import Match, Member
from tourney.workflows.league.league_results import League
from tourney.workflows.report_files import embed

SHOWN = 2  # Games of each exhibition.


def typical_game(league: League, strategy: str, opponent: str, players: int) -> int:
    """The game in which the entrant's score was the median, numbered as `tourney replay` wants."""
    folder, first = league.game(strategy, opponent, 0, players)
    scores = []
    with suppress(InputError):
        for blocks in folder.parts():
            every = folder.read("results", blocks)["score"].to_numpy()
            by_seat = every.reshape(len(blocks), players, -1, players).sum(axis=2)
            # In a block's nth game, the entrant has the nth seat.
            scores += [by_seat[:, np.arange(players) ^ first, np.arange(players)].ravel()]
    own = np.concatenate(scores or [[0]])
    return int(np.argsort(own, kind="stable")[len(own) // 2])


def watch(
    league: League, replays: Replays, match: tuple[str, str, int], game: int, *turn: int
) -> tuple[str, str]:
    """The address of a game that the page now carries, if it has room, and the command for it."""
    strategy, opponent, players = match
    words = ["replay", "DIR", "--strategy", strategy, "--opponent", opponent, "--game", game]
    words += ["--players", players] * (len(league.boards) > 1)
    folder, number = league.game(strategy, opponent, game, players)
    address = embed(replays, folder, number, *turn, shown_as=game, key=f"m{len(replays.games)}")
    return address, command(*words, "--html", "game.html")


def first_fault(
    league: League, member: Member, players: int
) -> tuple[Match, dict[str, Any]] | None:
    """Against the panel, if it is ranked."""
    for match in [] if member.reason(players) else league.record.panel_matches(member, players):
        folder = league.folder.match(league.record.first_named(match), 1)
        for blocks in folder.parts("faults"):
            with suppress(InputError):
                for fault in folder.read("faults", blocks).to_pylist():
                    if fault["strategy"] == folder.manifest.labels[0]:
                        return match, fault
    return None


def log_of(league: League, member: Member) -> str:
    """A late copy of a strategy has played nothing itself, so the log is under the first name."""
    logs = league.folder.logs
    same = (one for one in league.record.entrants if one.identity == member.entrant.identity)
    return logs.read(member.label) or logs.read(next(same, member.entrant).label)


def exhibition_of(league: League, member: Member) -> Replays:
    replays = Replays()
    for match in league.exhibitions(member):
        folder = league.folder.match(match, 1)
        for game in range(SHOWN):
            number = len(replays.games)
            if address := embed(
                replays, folder, game, shown_as=number, key=str(number), notes=False
            ):
                where = f"at {match.players} seats, in seat {game}"
                replays.links.append((f"Against {match.opponent.label} {where}", address, ""))
    return replays
