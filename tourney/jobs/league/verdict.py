"""What a league has found, in single sentences."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.ranking.final import Final
from tourney.jobs.league.ranking.yardstick import FIRST_LOOK
from tourney.report.numerals import UNITS, listed, rows
from tourney.report.verdict import but_faults, leaders


def _final(final: Final) -> Iterator[str]:
    unbeaten = final.unbeaten
    if not final.sign.any():
        yield "No match of the final is decided."
    elif unbeaten:
        yield f"In the final, {listed(unbeaten)} {'is' if len(unbeaten) == 1 else 'are'} unbeaten."
    else:
        used = [row for row in rows(final.equilibrium) if row.weight >= 0.005]
        parts = [f"{row.strategy} {row.weight:.0%}" for row in used]
        lots = f", so the safest way is to draw lots: {listed(parts)}" if len(used) > 1 else ""
        yield f"In the final, nobody is unbeaten{lots}."
    for cycle in final.cycles[:3]:
        yield f"There is a cycle: {' beats '.join([*cycle, cycle[0]])}."


def _ratings(board: Board, rated: list[Any]) -> Iterator[str]:
    unit = UNITS[board.record.config.by]
    close = leaders(board.standings)
    end = but_faults(board.standings, *close)
    top = next((row for row in rated if row.strategy in close), rated[0])
    level = f"{unit.own(top.rating, top.ci_low, top.ci_high)} against the panel"
    if len(close) == 1:
        state = "leads the class" if board.record.students else "leads"
        yield f"{top.strategy} {state if len(rated) > 1 else 'is alone'}, with {level}{end}"
        if top is rated[0] and (lead := board.lead) and lead[1] > 0:
            second = rated[1]
            shared = "" if second.games == top.games else ", on the deals that both have played"
            yield f"It is ahead of {second.strategy} by {unit.gap(*lead)}{shared}."
        return
    least = board.standings["games"][board.standings["strategy"].isin(close)].min()
    if board.are_level(close):
        yield f"{listed(close, 5)} are level at the top, with the same result on every deal{end}"
    elif least < FIRST_LOOK * board.players * len(board.record.panel):
        yield f"Too few games to tell who leads among {listed(close, 5)}{end}"
    else:
        yield f"No clear leader: the data cannot separate {listed(close, 5)}{end}"
    yield f"The rating of {top.strategy} is {level}."


def _of_board(board: Board) -> list[str]:
    rated = [row for row in rows(board.standings.dropna(subset="rank_best")) if row.games]
    if not rated:
        return [
            "Too few games: nobody has a rating yet." if board.contenders else "Nobody is ranked."
        ]
    sentences = list(_ratings(board, rated))
    if final := board.final:
        if not final.complete:
            return [*sentences, "The final has not been played out."]
        top = rated[0].strategy
        upsets = [(final.labels[a], final.labels[b]) for a, b in np.argwhere(final.beats) if a > b]
        if winners := [winner for winner, loser in upsets if loser == top]:
            sentences.insert(1, f"But when they meet, {top} loses to {listed(winners, 4)}.")
        sentences += _final(final)
        if others := [f"{winner} beats {loser}" for winner, loser in upsets if loser != top]:
            sentences.append(f"With a lower rating, {listed(others, 4)}.")
    return sentences


def findings(boards: Sequence[Board]) -> Iterator[str]:
    if len(boards) == 1:
        yield from _of_board(boards[0])
        return
    sizes = defaultdict(list)
    for board in boards:
        close = leaders(board.standings[board.standings["games"] > 0])
        is_clear = close == leaders(board.standings) and len(close) == 1
        sizes[f"{close[0]} leads" if is_clear else "there is no clear leader"].append(board.players)
    parts = [f"at {listed(list(map(str, seats)))} seats {who}" for who, seats in sizes.items()]
    yield f"By rating, {'; '.join(parts)}."
    for board in boards:
        yield from (f"At {board.players} seats: {sentence}" for sentence in _of_board(board))
