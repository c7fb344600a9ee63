"""How each strategy did against this field."""

import numpy as np
import pandas as pd

from tourney.analysis.intervals import bounded, estimate
from tourney.analysis.pairs import seen_from


def standings_of(
    blocks: pd.DataFrame, pairs: pd.DataFrame, players: int, rounds: int
) -> pd.DataFrame:
    """A row for each strategy that played, the highest mean score first. Means are per seat and
    game.
    """
    score = estimate(blocks, "score", "seats", by="strategy")
    table = score[["mean", "ci_low", "ci_high"]].rename(columns={"mean": "mean_score"})
    table.insert(
        0, "games", blocks.groupby("strategy", observed=True)["games"].sum().astype(np.int64)
    )
    measures = {
        "win_rate": ("win_share", 0, 1),
        "rounds_won": ("rounds_won", 0, rounds),
        "mean_place": ("rank", 1, players),
    }
    for name, (total, least, most) in measures.items():
        found = bounded(estimate(blocks, total, "seats", by="strategy"), least, most)
        table[[name, f"{name}_low", f"{name}_high"]] = found[["mean", "ci_low", "ci_high"]]
    table.insert(0, "strategy", table.index.astype(str))
    table = table.sort_values("mean_score", ascending=False, kind="stable").reset_index(drop=True)
    faults = blocks.groupby("strategy", observed=True)["faults"].sum()
    return table.assign(
        **_rank_range(table["strategy"], pairs),
        faults=[int(faults[label]) for label in table["strategy"]],
    )


def _rank_range(order: "pd.Series[str]", pairs: pd.DataFrame) -> dict[str, list[int]]:
    """A strategy is surely above another that it both outscores and has beaten in a decided
    pair.
    """
    place = {label: number for number, label in enumerate(order)}
    both = seen_from(pairs)
    wins = both[both["decided"] & (both["difference"] > 0)]
    sure = [(a, b) for a, b in zip(wins["a"], wins["b"], strict=True) if place[a] < place[b]]
    return {
        "rank_best": [1 + sum(b == label for _, b in sure) for label in order],
        "rank_worst": [len(order) - sum(a == label for a, _ in sure) for label in order],
    }


def settling(blocks: pd.DataFrame, games_per_block: int, steps: int = 80) -> pd.DataFrame:
    """Each strategy's mean score so far, at growing numbers of games played in the whole run."""
    played = blocks["block"].unique()
    counts = np.unique(
        np.geomspace(max(1, len(played) // 50), max(1, len(played)), steps).round().astype(int)
    )
    frames = [pd.DataFrame({"strategy": [], "games": [], "mean_score": []})] if blocks.empty else []
    for label, own in blocks[["block", "strategy", "score", "seats"]].groupby(
        "strategy", observed=True
    ):
        rows = np.searchsorted(own["block"], played[counts - 1], side="right") - 1
        means = (own["score"].to_numpy().cumsum() / own["seats"].to_numpy().cumsum())[
            rows[rows >= 0]
        ]
        frames.append(
            pd.DataFrame(
                {
                    "strategy": label,
                    "games": counts[rows >= 0] * games_per_block,
                    "mean_score": means,
                }
            )
        )
    return pd.concat(frames, ignore_index=True)
