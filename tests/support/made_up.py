"""Results that no engine has played: any strengths, twins, ties and faults."""

from functools import cache

import numpy as np
import pandas as pd

from tourney import Rules
from tourney.analysis.summary import summarise
from tourney.analysis.totals import total_up
from tourney.entrants.catalogue import Catalogue
from tourney.entrants.roster import Roster
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule
from tourney.tournament.settings import Settings


@cache
def entrant(label):
    roster = Roster(Catalogue(), quiet=True)
    own = roster.enter_one(f"keep-pairs:hope={sum(label.encode()) / 1000}")
    return own.model_copy(update={"label": label})


def manifest_of(labels, **settings):
    config = Settings(**{"rounds": 1, "players": 2} | settings)
    return Manifest(config=config, rules=Rules(), entrants=list(map(entrant, labels)))


def summary_of(manifest, blocks, strengths, noise, faults, seed):
    """All share the luck of a seat. Without `noise`, equal strengths are twins."""
    rng = np.random.default_rng(seed)
    schedule = Schedule.of(manifest)
    rows = []
    for number in range(blocks):
        block = schedule.block(number)
        luck = rng.normal(0, 30, schedule.players)
        for game, seating in enumerate(block.seatings, number * len(block.seatings)):
            form = luck + [strengths[one] + noise * rng.standard_t(3) for one in seating]
            scores = np.round(form - form.max()).astype(int) - 1
            scores[form.argmax()] -= scores.sum()
            for seat, one in enumerate(seating):
                faulted = one == 0 and rng.random() < faults
                own = (manifest.labels[one], scores[seat], seat == form.argmax(), not seat, faulted)
                rows.append((number, block.lineup, game, seat, *own))
    names = ["block", "lineup", "game", "seat", "strategy", "score", "won", "started", "faults"]
    rounds = pd.DataFrame(rows, columns=names)
    rounds = rounds.assign(cumulative=rounds["score"], end="out", turns=30, moves=9, opened=1)
    rounds[["round", "penalties", "completed", "unopened_turns", "jokers_left"]] = 0
    totals = total_up([rounds], manifest)
    return summarise(manifest, totals)
