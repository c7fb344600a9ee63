"""Picking a league's games for its pages: typical ones, faults and exhibitions."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from tourney.errors import InputError
from tourney.jobs.league.folder import PRACTICE
from tourney.jobs.league.record import Match, Member
from tourney.jobs.league.results import League
from tourney.messages import nearby
from tourney.report.commands import command
from tourney.report.game_record import GameRecord, Replays
from tourney.results.report_files import embed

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


def replay_words(league: League, match: tuple[str, str, int]) -> list[object]:
    """The start of a command. A page is handed on, so it has no absolute path."""
    strategy, opponent, players = match
    folder = "DIR" if nearby(league.path).is_absolute() else league.path
    seats = ["--players", players] if len(league.boards) > 1 else []
    return ["replay", folder, "--strategy", strategy, "--opponent", opponent, *seats]


def watch(
    league: League, replays: Replays, match: tuple[str, str, int], game: int, *turn: int
) -> tuple[str, str]:
    """The address of a game that the page now carries, if it has room, and the command for it."""
    strategy, opponent, players = match
    folder, number = league.game(strategy, opponent, game, players)
    address = embed(replays, folder, number, *turn, shown_as=game, key=f"m{len(replays.games)}")
    return address, command(*replay_words(league, match), "--game", game, "--html", "game.html")


def first_fault(league: League, matches: list[Match]) -> tuple[Match, dict[str, Any]] | None:
    """The entrant's own, in any of these matches."""
    for match in matches:
        folder = league.folder.match(league.record.first_named(match), 1)
        for blocks in folder.parts("faults"):
            with suppress(InputError):
                for fault in folder.read("faults", blocks).to_pylist():
                    if fault["strategy"] == folder.manifest.labels[0]:
                        return match, fault
    return None


def practice_log(league: League, member: Member) -> str | None:
    """What it printed in its exhibitions. None if it has played none with a log."""
    record = league.record
    every = (one for size in record.config.players for one in record.exhibitions(member, size))
    logs = [log for log in map(league.folder.practice_log, every) if log.exists]
    return "".join(log.read(PRACTICE) for log in logs) if logs else None


def _only_of(seat: int | None, record: GameRecord) -> GameRecord:
    """Without the notes and the error text of any other seat."""

    def is_own(place: tuple[int, int]) -> bool:
        return record.rounds[place[0]].turns[place[1]].seen.seat == seat

    faults = {place: cause for place, cause in record.faults.items() if is_own(place)}
    notes = {place: note for place, note in record.notes.items() if is_own(place)}
    return replace(record, faults=faults, notes=notes)


def exhibition_of(league: League, member: Member, for_student: bool = False) -> Replays:
    replays = Replays()
    for match in league.exhibitions(member):
        folder = league.folder.match(match, 1)
        for game in range(SHOWN):
            number = len(replays.games)
            censor = partial(_only_of, game if for_student else None)
            if address := embed(
                replays, folder, game, shown_as=number, key=str(number), censor=censor
            ):
                where = f"at {match.players} seats, in seat {game}"
                replays.links.append((f"Against {match.opponent.label} {where}", address, ""))
    return replays
