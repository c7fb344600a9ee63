"""What a run shows about the game itself, and about how each strategy plays it."""

import numpy as np
import pandas as pd

from tourney.analysis.intervals import UNSEEN_DIFFERENCE, Method, estimate

_INTERVAL = ["mean", "ci_low", "ci_high"]
_SHARES = ("starter_won", "blocked")


def _per_round(overall: pd.DataFrame, totals: list[str], sequential: bool) -> pd.DataFrame:
    rows = []
    for total in totals:
        method = Method.of(sequential, UNSEEN_DIFFERENCE["points"] / 4)
        if total in _SHARES:
            method = Method.of(sequential, 0.5, (0, 1))
        rows.append(estimate(overall, total, "rounds", method=method).assign(measure=total))
    return pd.concat(rows, ignore_index=True)[["measure", *_INTERVAL]]


def facts_of(overall: pd.DataFrame, sequential: bool) -> pd.DataFrame:
    """Per round: the starter's score and wins, the turns, and the share that is blocked."""
    facts = _per_round(overall, ["order_0", "starter_won", "turns", "blocked"], sequential)
    facts["ci_low"] = facts["ci_low"].mask(facts["measure"].eq("turns") & facts["ci_low"].lt(0), 0)
    return facts.replace({"measure": {"order_0": "starter_score"}})


def seats_of(overall: pd.DataFrame, players: int, sequential: bool) -> pd.DataFrame:
    """The mean round score of each seat (seat_0...) and place in playing order (order_0...)."""
    totals = [f"{kind}_{place}" for kind in ("order", "seat") for place in range(players)]
    return _per_round(overall, totals, sequential)


def habits_of(blocks: pd.DataFrame, rounds: int) -> pd.DataFrame:
    """Each strategy's means per round, and the share of variance that repeated deals removed."""
    columns = [
        "seats",
        "opened",
        "unopened_turns",
        "penalties",
        "jokers_left",
        "completed",
        "moves",
    ]
    sums = blocks.groupby("strategy", observed=True)[columns].sum()
    played = sums["seats"].astype(np.int64) * rounds
    habits = pd.DataFrame(
        {
            "turns_until_opening": sums["unopened_turns"] / played,
            "never_opened": 1 - sums["opened"] / played,
            "penalties": sums["penalties"] / played,
            "jokers_caught": sums["jokers_left"] / played,
            "variance_removed": _variance_removed(blocks),
            "completed": sums["completed"] / sums["moves"].clip(lower=1),
        }
    )
    return habits.rename_axis("strategy").reset_index().astype({"strategy": str})


def _variance_removed(blocks: pd.DataFrame) -> "pd.Series[float]":
    """Compares a mean score's variance with what it would be on fresh deals for every game."""
    frame = blocks[["strategy", "lineup", "games", "squares"]].assign(
        total=blocks["score"] / blocks["seats"] * blocks["games"]
    )
    lineups = frame.groupby(["strategy", "lineup"], observed=True).sum()
    lineups["spread"] = lineups["squares"] - lineups["total"] ** 2 / lineups["games"]
    lineups["freedom"] = lineups["games"] - 1
    sums = lineups.groupby("strategy", observed=True).sum()
    apart = sums["spread"] / sums["freedom"] / sums["games"]
    actual = estimate(blocks, "score", "seats", by="strategy")["se"] ** 2
    return (1 - actual / apart.where(apart > 0)).replace(-np.inf, 0).fillna(0)


def thinking_of(timings: pd.DataFrame, blocks: pd.DataFrame) -> pd.DataFrame:
    """Each strategy's moves, and the mean seconds for one with the forced draws after it."""
    moves = blocks.groupby("strategy", observed=True)["moves"].sum()
    seconds = timings.groupby("strategy")["seconds"].sum().to_dict()
    rows = [
        (label, int(count), float(seconds[label]) / count)
        for label, count in moves.items()
        if count and label in seconds
    ]
    return pd.DataFrame(rows, columns=["strategy", "moves", "seconds_per_move"])
