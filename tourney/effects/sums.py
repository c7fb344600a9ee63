"""What each kind of decision is worth, from the steps of a sample of blocks."""

import numpy as np
import pandas as pd

from tourney.analysis.intervals import UNSEEN_DIFFERENCE, Floats, Method, mean_and_ends
from tourney.engine.decisions import EARLIER
from tourney.tournament.manifest import Manifest

EFFECTS = ["kind", "decisions", "effect", "ci_low", "ci_high"]


def effects_of(steps: pd.DataFrame, differences: Floats, manifest: Manifest) -> pd.DataFrame:
    """`differences` are those of the sampled blocks.

    B takes over in A's game, with its scores and its past. Whatever B would have scored in a game
    of its own is no step, and is put down to the earlier rounds.
    """
    blocks = pd.RangeIndex(len(differences))
    stepped = steps.groupby("block")["effect"].sum().reindex(blocks, fill_value=0).to_numpy()
    rest = pd.DataFrame({"block": blocks, "kind": EARLIER, "effect": differences - stepped})
    found = pd.concat([steps[rest.columns], rest[np.abs(rest["effect"]) > 1e-9]])
    kinds = sums_by_kind(found, "effect", blocks, manifest)
    return kinds.assign(decisions=kinds["count"] * (kinds["kind"] != EARLIER))[EFFECTS]


def typical_step(steps: pd.DataFrame, kind: str) -> pd.DataFrame:
    """The median of a kind's steps that go the way of its effect. No row if there is none."""
    own = steps[steps["kind"] == kind]
    along: pd.DataFrame = own[own["step"] * own["effect"].sum() > 0]
    return along.sort_values("step", kind="stable").head(len(along) // 2 + 1).tail(1)


def sums_by_kind(
    found: pd.DataFrame, column: str, blocks: "pd.Index[int]", manifest: Manifest
) -> pd.DataFrame:
    """Each kind's `count` of rows, and its mean sum in a block. The largest is first."""
    rows = []
    for kind, own in found.groupby("kind"):
        sums = own.groupby("block")[column].sum().reindex(blocks, fill_value=0)
        by = manifest.config.by
        most = max(1, sums.abs().max())  # Kinds can cancel, so one may be worth more than a game.
        bounds = (-most, most) if by == "wins" else None
        method = Method.of(manifest.is_open_ended, UNSEEN_DIFFERENCE[by], bounds)
        share = mean_and_ends(pd.DataFrame({"sum": sums, "lineup": 0}), "sum", method)
        rows.append([kind, len(own), *share])
    kinds = pd.DataFrame(rows, columns=["kind", "count", column, "ci_low", "ci_high"])
    return kinds.sort_values(column, key=np.abs, ascending=False, kind="stable", ignore_index=True)
