"""How each strategy did against this field."""

from typing import Any

import numpy as np
import pandas as pd

from tourney.analysis.intervals import (
    UNSEEN_DIFFERENCE,
    Columns,
    Fit,
    Floats,
    Method,
    fit,
)
from tourney.analysis.pairs import TOTALS
from tourney.analysis.ranks import gaps_between, rank_ranges
from tourney.tournament.settings import Measure

# For each measure, its column and those of its interval.
RANKED = {
    "points": ("mean_score", "ci_low", "ci_high"),
    "wins": ("win_rate", "win_rate_low", "win_rate_high"),
    "skill": ("skill", "skill_low", "skill_high"),
}
_RATES = {"win_rate": "win_share", "rounds_won": "rounds_won", "mean_place": "rank"}


def _luck_of_the_draw(blocks: pd.DataFrame, found: Fit, players: int) -> Floats:
    """What each entrant has gained from meeting weaker opponents than a whole cycle would give it.

    An entrant that has not yet met a far-off one shows nothing of that in its own spread.
    """
    entrants = len(found.mean)
    table = pd.factorize(blocks["block"])[0]
    if entrants <= players:
        return np.zeros(entrants)
    own = found.mean[found.group]
    met = np.bincount(found.group, found.share * (np.bincount(table, own)[table] - own))
    due: Floats = (found.mean.sum() - found.mean) / (entrants - 1)
    return due - met / (players - 1)


def standings_of(
    blocks: pd.DataFrame,
    players: int,
    rounds: int,
    by: Measure = "points",
    cycled: bool = True,
    sequential: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each strategy that played, the best first, and the gap between each two.

    Means are per seat and game. `cycled` says that every choice of entrants is a line-up.
    """
    ends = [f"{name}{end}" for name in _RATES for end in ("", "_low", "_high")]
    skill = RANKED["skill"] if by == "skill" else ()
    if blocks.empty:
        names = ["strategy", "games", *RANKED["points"], *skill, *ends, "faults"]
        gaps = pd.DataFrame(
            columns=["a", "b", "difference", "ci_low", "ci_high", "p_holm", "decided"]
        )
        return pd.DataFrame(columns=names, dtype=float).astype({"strategy": str}), gaps
    most_wins = fit(blocks, "games", "seats", by="strategy").mean  # Copies share their wins.
    methods = {
        "score": Method.of(sequential, UNSEEN_DIFFERENCE["points"] / 2),
        "skill": Method.of(sequential, UNSEEN_DIFFERENCE["skill"] / 2, by="skill"),
        "win_share": Method.of(sequential, UNSEEN_DIFFERENCE["wins"] / 2, (0, most_wins)),
        "rounds_won": Method.of(sequential, rounds / 2, (0, rounds)),
        "rank": Method.of(sequential, (players - 1) / 2, (1, players)),
    }
    names_of = {"score": RANKED["points"], "skill": skill}
    names_of |= {total: (name, f"{name}_low", f"{name}_high") for name, total in _RATES.items()}
    figures: Columns = {}
    for total, method in (each for each in methods.items() if names_of[each[0]]):
        found = fit(blocks, total, "seats", by="strategy")
        luck = _luck_of_the_draw(blocks, found, players) if cycled else np.zeros(len(found.mean))
        variance = found.variance + luck**2
        farthest = np.zeros(len(variance))
        if method.wary:
            farthest = found.farthest(fit(blocks, "score", "seats", by="strategy"))
        test = method.test(found.mean, variance, found.freedom, found.blocks, farthest)
        figures |= zip(
            names_of[total], (test["mean"], test["ci_low"], test["ci_high"]), strict=True
        )
        if total == TOTALS[by]:
            gaps = gaps_between(found, blocks["block"].to_numpy(), luck, method, farthest)
    games, faults = (
        np.bincount(found.group, blocks[name]).astype(np.int64) for name in ("games", "faults")
    )
    columns: dict[str, Any] = {"strategy": found.index.astype(str), "games": games, **figures}
    columns["faults"] = faults
    # Rounded, so that the order of summing decides no tie.
    order = np.argsort(-columns[RANKED[by][0]].round(9), kind="stable")
    standings = pd.DataFrame({name: column[order] for name, column in columns.items()})
    return standings, gaps


def with_ranks(standings: pd.DataFrame, gaps: pd.DataFrame, entrants: int) -> pd.DataFrame:
    """The standings with the range of ranks that the decided gaps leave each strategy."""
    labels = pd.Index(standings["strategy"])
    a, b = (labels.get_indexer(pd.Index(gaps[side])) for side in "ab")
    lead = np.where(gaps["decided"], gaps["difference"], 0)
    above = np.zeros((len(labels),) * 2, bool)
    above[a, b], above[b, a] = lead > 0, lead < 0
    ranked = standings.assign(**rank_ranges(above, entrants - len(labels)))
    ranked["faults"] = ranked.pop("faults")  # They stay last.
    return ranked


def settling(
    blocks: pd.DataFrame, games_per_block: int, by: Measure = "points", steps: int = 80
) -> pd.DataFrame:
    """Each strategy's mean score so far, at growing numbers of games played in the whole run."""
    played = blocks["block"].unique()
    counts = np.unique(
        np.geomspace(max(1, len(played) // 50), max(1, len(played)), steps).round().astype(int)
    )
    frames = [pd.DataFrame({"strategy": [], "games": [], "mean_score": []})] if blocks.empty else []
    for label, own in blocks[["block", "strategy", TOTALS[by], "seats"]].groupby(
        "strategy", observed=True
    ):
        rows = np.searchsorted(own["block"], played[counts - 1], side="right") - 1
        means = (own[TOTALS[by]].to_numpy().cumsum() / own["seats"].to_numpy().cumsum())[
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
