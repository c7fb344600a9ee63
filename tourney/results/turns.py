"""Every turn of a stored run, and what strategies have noted, as tables."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tourney.engine.game import Game
from tourney.engine.kernel.state import ADDED, DRAWN, FAULT, PENALTY, TURN
from tourney.engine.notes import CUT, users_own
from tourney.errors import InputError
from tourney.results.joining import JoinedPart
from tourney.tabletop.tiles import FACES
from tourney.tournament.manifest import Manifest

ROUNDS_AT_ONCE = 4_000
TURNS = {"block": "int64", "game": "int64", "round": "int16", "turn": "int16", "seat": "int8"}
TURNS |= {"strategy": "category", "asked": "bool", "laid": "int8", "drawn": "int8"}
TURNS |= {"penalty": "bool", "fault": "bool", "rack_size": "int8", "pool_size": "int8"}
_WHERE = ["block", "game", "round", "turn", "strategy"]


def _asked(part: JoinedPart, moves: pa.Table) -> Iterator[tuple[int, int]]:
    """The row of `moves` and the turn, wherever a strategy was asked."""
    config = part.folder.manifest.config
    logs = moves["moves"].to_pylist()
    blocks = moves["block"].to_pylist()
    for row in range(0, len(logs), config.rounds):
        deals = (part.folder.manifest.rules, config.seed, blocks[row] - part.shift)
        game = Game(config.players, config.rounds, *deals, logs=logs[row : row + config.rounds])
        while turn := game.turn:
            yield row + turn.round, turn.number
            game.follow(turn)


def _turns(part: JoinedPart, moves: pa.Table, results: pa.Table, joined: Manifest) -> pd.DataFrame:
    players = joined.config.players
    rules = joined.rules
    logs = moves["moves"].to_pylist()
    log = np.frombuffer(b"".join(logs), np.uint8)
    ends = np.flatnonzero(log >= TURN)
    row = np.searchsorted(np.cumsum(list(map(len, logs))), ends, side="right")
    firsts = np.searchsorted(row, np.arange(len(logs)))
    number = np.arange(len(ends)) - firsts[row]
    starters = results["started"].to_numpy().reshape(-1, players).argmax(axis=1)
    seat = (starters[row] + number) % players
    place = row * players + seat
    labels = pd.Categorical(results["strategy"].to_pandas(), joined.labels)
    laid = np.diff(np.cumsum(log < ADDED)[ends], prepend=0)
    drawn = (log[ends] & DRAWN).astype(int)
    penalty, fault = ((log[ends] & flag) > 0 for flag in (PENALTY, FAULT))
    asked = (laid > 0) | penalty | fault
    if rules.lay_all == "off":  # Only there does a draw not show whether it was forced.
        for own, turn in _asked(part, moves):
            asked[firsts[own] + turn] = True
    pool = 2 * FACES + rules.jokers - players * rules.rack_size
    columns = {name: moves[name].to_numpy()[row] for name in ("block", "game", "round")} | {
        "turn": number,
        "seat": seat,
        "strategy": labels.take(place),
        "asked": asked,
        "laid": laid,
        "drawn": drawn,
        "penalty": penalty,
        "fault": fault,
        "rack_size": rules.rack_size + pd.Series(drawn - laid).groupby(place).cumsum(),
        "pool_size": pool - pd.Series(drawn).groupby(row).cumsum(),
    }
    return pd.DataFrame(columns).astype(TURNS)


def turns_in(part: JoinedPart, joined: Manifest) -> Iterator[pd.DataFrame]:
    """Each table has whole games."""
    if not part.folder.manifest.config.record_moves:
        raise InputError(f"{part.folder.path} has no moves (record_moves = false), and so no turns")
    moves, results = (part.read(kind, joined) for kind in ("moves", "results"))
    players = joined.config.players
    size = max(1, ROUNDS_AT_ONCE // joined.config.rounds) * joined.config.rounds
    for start in range(0, len(moves), size):
        own = results.slice(start * players, size * players)
        yield _turns(part, moves.slice(start, size), own, joined)


def cut_turns(notes: Iterable[pa.Table]) -> Counter[str]:
    """By strategy, the turns in which it read a list of plays to its default limit, in vain."""
    found = Counter[str]()
    for table in filter(len, notes):
        cut = table.filter(pc.match_substring(table["note"], f'"{CUT}": true'))
        found.update(cut["strategy"].to_pylist())
    return Counter(dict(sorted(found.items())))


def notes_of(stored: pd.DataFrame) -> pd.DataFrame:
    """With a column for each key. One that has the name of another column gets a prefix."""
    notes = [users_own(json.loads(text)) for text in stored["note"]]
    stored = stored[np.array(list(map(bool, notes)), bool)].reset_index(drop=True)
    values = pd.DataFrame(list(filter(None, notes)), stored.index)
    return stored[_WHERE].join(values.rename(columns={name: f"note_{name}" for name in _WHERE}))
