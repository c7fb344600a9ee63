"""Tiles, solutions and games in the terminal. A tile's letter says its colour too."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import rich.table
from rich.text import Text

from tourney.engine.history import PastTurn
from tourney.engine.scoreboard import RoundResult
from tourney.engine.solution import Solution
from tourney.engine.turn import Turn
from tourney.messages import printable
from tourney.report.game_record import GameRecord, spell_note
from tourney.report.numerals import counted, signed
from tourney.report.terminal import console, say
from tourney.tabletop.melds import Meld
from tourney.tabletop.tiles import Tile

_EMPTY = Text("(empty)", "dim")
_STYLES = {
    "red": "bold red",
    "blue": "bold dodger_blue1",
    "black": "bold",
    "orange": "bold dark_orange",
    None: "bold magenta",
}


def tiles_text(tiles: Iterable[Tile]) -> Text:
    return Text(" ").join(Text(str(tile), _STYLES[tile.colour]) for tile in tiles) or _EMPTY


def _melds_text(melds: Sequence[Meld]) -> Text:
    return Text(", ").join(map(tiles_text, melds)) or _EMPTY


def _line(*pieces: str | Text | tuple[str, str]) -> None:
    console().print(Text.assemble(*pieces), soft_wrap=True)


def show_position(solution: Solution) -> None:
    say("Before", "bold")
    _line("  table  ", _melds_text(solution.table_before))
    _line("  rack   ", tiles_text(solution.rack_before))


def show_solution(solution: Solution) -> None:
    show_position(solution)
    if solution.laid:
        show_play("Lay", solution)
    else:
        say("Nothing can be laid.", "bold")


def show_play(lead: str, solution: Solution) -> None:
    worth = f"{counted(len(solution.laid), 'tile')}, worth {solution.points}"
    _line((f"{printable(lead)} {worth}: ", "bold"), tiles_text(solution.laid))
    say("After", "bold")
    untouched = Counter(solution.table_before)
    for place, meld in enumerate(solution.table):
        mark = "" if untouched[meld] > 0 else "   <- changed"
        untouched[meld] -= 1
        _line("         " if place else "  table  ", tiles_text(meld), (mark, "dim"))
    _line("  rack   ", tiles_text(solution.rack))


def show_game(record: GameRecord) -> None:
    seats = record.seats
    names = [f"{seat} {label}".ljust(2 + max(map(len, seats))) for seat, label in enumerate(seats)]
    for number, played in enumerate(record.rounds):
        say(f"Game {record.game}, round {number}: seat {played.starter} starts", "bold")
        for name, rack in zip(names, played.racks, strict=True):
            _line(f"     {name}  holds ", tiles_text(rack))
        for count, turn in enumerate(played.turns):
            seen = turn.seen
            pieces = list[str | Text | tuple[str, str]]()
            if seen.fault:
                pieces.append((f"FAULT ({record.cause(number, count)}) ", "bold red"))
            if seen.laid:
                pieces += ["lays  ", tiles_text(turn.laid), " "]
            if seen.completed:
                pieces.append(("COMPLETED by the engine with ", "bold yellow"))
                pieces += [tiles_text(seen.added), " "]
            for before, now in turn.renamed:
                pieces.append((f"({before} is now {now}) ", "dim"))
            if seen.penalty:
                pieces.append(("PENALTY for holding back: ", "bold red"))
            if turn.drew:
                pieces += ["draws ", tiles_text(turn.drew)]
            elif seen.fault and played.end == "forfeit":
                pieces.append("forfeits the round")
            elif seen.penalty or not seen.laid:
                pieces.append("the pool is empty" if seen.penalty else "passes")
            if note := record.notes.get((number, count)):
                pieces.append((f"  [{printable(spell_note(note))}]", "italic"))
            _line(f"{count:>4} {names[seen.seat]}  ", *pieces)
            if seen.laid:
                _line((f"{'':{len(names[0]) + 7}}table ", "dim"), _melds_text(turn.table))
        how = "Blocked. " if played.blocked else ""
        say(f"{how}Seat {played.winner}, {seats[played.winner]}, wins the round.", "bold")
        racks = played.turns[-1].racks
        _show_scores("     ", names, played.scores, record.cumulative[number], racks)
        say()
    say(record.result, "bold")
    faults = sum(turn.seen.fault for played in record.rounds for turn in played.turns)
    if faults > len(record.faults):
        say("Not every fault's cause was kept. --rerun shows them.")


def show_tiles(lead: str, tiles: Iterable[Tile]) -> None:
    _line(printable(lead), tiles_text(tiles))


def show_past_turn(name: str, past: PastTurn) -> None:
    deeds: list[Text] = [Text("a fault", "bold red")] if past.fault else []
    if past.laid:
        deeds.append(Text.assemble("laid ", tiles_text(past.laid)))
    if past.drawn:
        deeds.append(Text(f"drew {past.drawn}{' as the penalty' if past.penalty else ''}"))
    _line(f"  {printable(name)}: ", Text(", ").join(deeds) or "passed")


def show_turn(turn: Turn, names: Sequence[str], drawn: Sequence[Tile]) -> None:
    """All that the mover knows. Long lines wrap between tiles."""
    others = [
        f"{printable(names[seat])} holds {size}{'' if turn.opened[seat] else ' and has not opened'}"
        for seat, size in enumerate(turn.rack_sizes)
        if seat != turn.seat
    ]
    grid = rich.table.Table.grid(padding=(0, 2))
    grid.add_row("Others", Text(f"{'; '.join(others)}. The pool has {turn.pool_size}."))
    grid.add_row("Table", _melds_text(turn.melds))
    by_colour = (tiles_text(tiles) for _, tiles in groupby(turn.rack, lambda tile: tile.colour))
    grid.add_row("Rack", Text("\n").join(by_colour))
    if drawn:
        grid.add_row("New", tiles_text(drawn))
    if turn.opening:
        grid.add_row(
            "", f"To open, lay melds from your rack that are worth {turn.rules.opening_points}."
        )
    for line in console().render_lines(grid, pad=False):
        text = Text.assemble(*((part.text, part.style or "") for part in line))
        text.rstrip()
        _line(text)


def show_round_end(result: RoundResult, names: Sequence[str], totals: Sequence[int]) -> None:
    how = {"blocked": "Nobody can go on. ", "forfeit": "It is forfeited. "}.get(result.end, "")
    say(f"{how}The round goes to {names[result.winner]}.", "bold")
    _show_scores("  ", names, result.scores, totals, result.racks)


def _show_scores(indent: str, names: Sequence[str], *by_seat: Sequence[Any]) -> None:
    for name, score, total, rack in zip(names, *by_seat, strict=True):
        points = f"{signed(score, 0):>5}, total {signed(total, 0):>5}"
        show_tiles(f"{indent}{name:{max(map(len, names))}}  {points}, left with ", rack)
