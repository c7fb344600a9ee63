"""Summing a run's rounds by block, a stretch at a time, so that any run fits in memory."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tourney.analysis.games import games_of
from tourney.tournament.manifest import Manifest

_BY_ROUND = ["penalties", "completed", "faults", "moves", "opened", "unopened_turns", "jokers_left"]


@dataclass(frozen=True)
class Totals:
    blocks: pd.DataFrame
    """A row for each strategy in each block: its `seats` and `games`, and sums over them."""
    overall: pd.DataFrame
    """A row for each block: its `rounds`, and sums that concern no one strategy."""
    by_round: pd.DataFrame
    """`strategy`, `round` and the mean `cumulative` score."""
    scores: pd.DataFrame
    """`strategy`, a game's `score` and the `count` of seats that ended with it."""
    outcomes: pd.DataFrame
    """The `rounds` and `points` of each `strategy`, by whether it `won` and by their `end`."""


def _blocks(rounds: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    keys = ["block", "strategy"]
    grouped = games.groupby(keys, observed=True)
    per_game = games.groupby([*keys, "game"], observed=True)["score"].mean()
    squares = (per_game**2).groupby(keys, observed=True)
    by_round = rounds.groupby(keys, observed=True)
    sums = {
        **{name: grouped[name].sum() for name in ("score", "rank", "win_share", "rounds_won")},
        "lineup": grouped["lineup"].first(),
        "seats": grouped.size(),
        "games": squares.size(),
        "squares": squares.sum(),
        **{name: by_round[name].sum() for name in _BY_ROUND},
    }
    sums["luck"] = grouped["luck"].sum() if "luck" in games else 0.0 * sums["score"]
    wide = ("win_share", "lineup", "squares", "luck")
    columns = {name: one.to_numpy(None if name in wide else np.int32) for name, one in sums.items()}
    return pd.DataFrame(columns, sums["seats"].index).reset_index()


def _overall(rounds: pd.DataFrame, players: int) -> pd.DataFrame:
    score, won, started = (
        rounds[name].to_numpy().reshape(-1, players) for name in ("score", "won", "started")
    )
    first = rounds.iloc[::players]
    rows = np.arange(len(score))
    starter = started.argmax(axis=1)
    columns = {
        "rounds": 1,
        "turns": first["turns"].to_numpy(),
        "blocked": (first["end"] == "blocked").to_numpy(),
        "starter_won": won[rows, starter],
        **{f"seat_{seat}": score[:, seat] for seat in range(players)},
        **{f"order_{place}": score[rows, (starter + place) % players] for place in range(players)},
    }
    keys = {name: first[name].to_numpy() for name in ("block", "lineup")}
    return (
        pd.DataFrame(keys | columns)
        .groupby(["block", "lineup"])
        .sum()
        .astype(np.int32)
        .reset_index()
    )


def total_up(stretches: Iterable[pd.DataFrame], manifest: Manifest) -> Totals:
    """`stretches` are rounds of whole blocks, in order. At least an empty one is needed."""
    config = manifest.config
    blocks = []
    overall = []
    by_round = []
    scores = []
    outcomes = []
    kinds = ["strategy", "won", "end"]
    for stretch in stretches:
        rounds = stretch.assign(strategy=pd.Categorical(stretch["strategy"], manifest.labels))
        games = games_of(rounds, manifest.rules, config.players, config.rounds)
        blocks.append(_blocks(rounds, games))
        overall.append(_overall(rounds, config.players))
        cumulative = rounds["cumulative"].astype(np.int64)
        by_round.append(
            cumulative.groupby([rounds["strategy"], rounds["round"]], observed=True).agg(
                ["sum", "size"]
            )
        )
        outcomes.append(
            rounds.astype({"score": np.int64})
            .groupby(kinds, observed=True)["score"]
            .agg(rounds="size", points="sum")
        )
        scores.append(games.groupby(["strategy", "score"], observed=True).size())
    running = pd.concat(by_round).groupby(["strategy", "round"], observed=True).sum()
    return Totals(
        outcomes=pd.concat(outcomes)
        .groupby(kinds, observed=True)
        .sum()
        .reset_index()
        .astype({"strategy": str}),
        blocks=pd.concat(blocks, ignore_index=True),
        overall=pd.concat(overall, ignore_index=True),
        by_round=(running["sum"] / running["size"]).reset_index(name="cumulative"),
        scores=pd.concat(scores)
        .groupby(["strategy", "score"], observed=True)
        .sum()
        .reset_index(name="count"),
    )
