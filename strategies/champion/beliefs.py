"""What the others may hold, judged from how they have played."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tourney import Tile, Turn

JOKER = 52  # Its code, which is the last.
Codes = NDArray[np.int64]


def counts_of(racks: ArrayLike) -> Codes:
    """For each row of tile codes, how often it has each code."""
    codes = np.asarray(racks, np.int64)
    rows, kinds = len(codes), JOKER + 1
    places = codes + kinds * np.arange(rows)[:, None]
    return np.bincount(places.ravel(), minlength=rows * kinds).reshape(rows, kinds)


def table_of(turn: Turn) -> list[Tile]:
    return [tile for meld in turn.melds for tile in meld]


def table_size(turn: Turn) -> int:
    return 2 * JOKER + turn.rules.jokers - turn.pool_size - sum(turn.rack_sizes)


@dataclass
class Rival:
    seat: int
    size: int
    reaches_table: bool
    table: list[Tile]
    """As its last turn left it."""
    tried: int = 0
    """How many of its tiles it already held in that turn."""
    prompt: bool = False
    """It seems to lay all that it can."""
    patient: bool = False
    """It is not prompt, though it has laid since opening, or had a turn with an empty pool."""


def read_rivals(turn: Turn) -> list[Rival]:
    history, table, rules, rivals = turn.history, table_of(turn), turn.rules, []
    for back in range(1, turn.players):
        seat = (turn.seat - back) % turn.players
        reaches = turn.opened[seat] or rules.opening_turn == "continues"
        rival = Rival(seat, turn.rack_sizes[seat], reaches, list(table))
        rivals.append(rival)
        if back > len(history):
            continue
        last, lays = (
            history[-back],
            sum(bool(past.laid) for past in history[-back :: -turn.players]),
        )
        rival.tried = max(0, rival.size - last.drawn)
        if rules.lay_all == "off":
            rival.prompt = lays > 1 and rival.size <= rules.rack_size and len(last.laid) != 1
        else:
            rival.prompt = lays > 1 and not last.penalty
        was_empty = not (turn.pool_size or any(past.drawn for past in history[-back:]))
        rival.patient = (was_empty or lays > 1) and not rival.prompt
        for laid in last.laid:
            # A free joker may have changed its face since.
            same = [tile for tile in table if tile == laid] or [
                tile for tile in table if tile.is_joker and laid.is_joker
            ]
            if same:
                table.remove(same[0])
    return rivals


class Deals:
    """Random deals of the unseen tiles that fit the rivals' last turns.

    A prompt rival was left with tiles that it could not lay, and no rival could go out.
    """

    def __init__(self, turn: Turn, rivals: list[Rival], count: int) -> None:
        rng = np.random.default_rng(turn.rng.getrandbits(63))
        unseen = np.array([tile.code for tile in turn.unseen])
        left, tried = rng.permuted(np.tile(unseen, (count, 1)), axis=1), {}
        for rival in sorted(rivals, key=lambda rival: not rival.prompt):
            if rival.prompt:
                layable = np.zeros(JOKER + 1, bool)
                layable[unseen] = turn.could_go_out(counts_of(unseen[:, None]), rival.table)
                layable[JOKER] &= turn.rules.lay_all != "off"  # It may be saving one.
                left = np.take_along_axis(left, layable[left].argsort(kind="stable"), axis=1)
            tried[rival.seat], left = left[:, : rival.tried], left[:, rival.tried :]
            left = rng.permuted(left, axis=1) if rival.prompt else left

        racks, out, fits = {}, np.zeros(count, bool), np.ones(count, bool)
        for rival in rivals:
            fresh, left = np.hsplit(left, [rival.size - rival.tried])
            racks[rival.seat] = np.hstack([tried[rival.seat], fresh])
            can = turn.could_go_out(
                counts_of(racks[rival.seat]), None if rival.reaches_table else ()
            )
            if rival.tried and can.any():
                before = counts_of(tried[rival.seat][can])
                fits[can] &= ~turn.could_go_out(before, rival.table if rival.reaches_table else ())
            out |= can

        self.racks: dict[int, Codes] = {seat: rack[fits] for seat, rack in racks.items()}
        self.pools: Codes = left[fits]
        self.danger = float(out[fits].mean()) if fits.any() else 0.0
        """The chance that a rival can go out on the table as it stands."""
