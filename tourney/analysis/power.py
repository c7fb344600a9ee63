"""What a run of some size could show, judged from the blocks of a pilot."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, stdtrit

from tourney.analysis.intervals import ALPHA, Floats, estimate
from tourney.analysis.pairs import FEWEST_DIFFERING, POWER, differences
from tourney.analysis.sequential import FEWEST_BLOCKS, reach_after
from tourney.tournament.settings import Measure

FEWEST_OWN = 30  # Blocks. A pair with fewer is given the spread of all pairs together.


class Closest(NamedTuple):
    """The pair that differs least, among those that differ at all."""

    pair: tuple[str, str]
    difference: float
    detectable: float
    """The least difference that would be decided with a chance of POWER. It may be infinite,
    and is nan if the pilot cannot tell their spread."""


def tells_spread(gaps: Floats, by: Measure, means: int = 1) -> bool:
    """Whether these show how much a small difference would vary from block to block.

    By wins, a one-sided pair lies against the bound, and so varies far less than a close one.
    """
    is_squeezed = by == "wins" and abs(gaps.mean()) >= gaps.std()
    return bool(np.count_nonzero(gaps) - means >= FEWEST_OWN and np.ptp(gaps) and not is_squeezed)


def detectable_beyond(reach: float, error: float) -> float:
    """The difference whose estimate, with this standard error, is beyond `reach` often enough."""
    return float(reach + ndtri(POWER) * error)


def _errors(rows: pd.DataFrame, pairs: pd.DataFrame) -> "pd.Series[float]":
    """The standard error that each pair would have after one block."""
    about_own = rows["difference"] - rows.groupby("pair")["difference"].transform("mean")
    spare = len(rows) - len(pairs)
    pooled = math.sqrt((about_own**2).sum() / spare) if spare else rows["difference"].std()
    own: pd.Series[float] = pairs["se"] * np.sqrt(pairs["blocks"])
    return own.where(pairs["blocks"] >= FEWEST_OWN, pooled)


def closest_pair(blocks: pd.DataFrame, by: Measure, planned: int, every: int) -> Closest | None:
    """For a run of `planned` blocks, in which `every` pairs meet equally often."""
    rows = differences(blocks, by)
    if not rows["difference"].any():
        return None
    pairs = estimate(rows, "difference", by="pair")
    meetings = planned * len(rows) / blocks["block"].nunique() / every
    differing = (rows["difference"] != 0).groupby(rows["pair"]).mean()
    spread = _errors(rows, pairs)[differing > 0]
    size = pairs["mean"][differing > 0].abs()
    error = spread / math.sqrt(meetings)
    closest = int(size.index[int(size.argmin())])
    # Holm's test asks the more of a pair, the more others are still undecided when it comes to it.
    doubt = np.hypot(error, spread / np.sqrt(pairs["blocks"][differing > 0])) + 1e-9
    bar = ndtri(1 - ALPHA / 2) * error
    undecided = (ndtr((bar - size) / doubt) - ndtr((-bar - size) / doubt)).drop(closest).sum()
    rivals = (1 + undecided + (differing == 0).sum()) * every / len(pairs)
    needed = stdtrit(max(1, meetings - 1), 1 - ALPHA / 2 / rivals)
    trusted = meetings * differing[closest] >= FEWEST_DIFFERING
    labels = blocks["strategy"].cat.categories
    first, second = divmod(closest, len(labels))
    detectable = detectable_beyond(needed * error[closest], error[closest]) if trusted else math.inf
    is_own = pairs["blocks"][closest] >= FEWEST_OWN
    seen = rows["difference"][rows["pair"] == closest] if is_own else rows["difference"]
    is_known = tells_spread(seen.to_numpy(), by, 1 if is_own else len(pairs)) and error[closest] > 0
    # Too few games are too few at any spread, if it is known how many blocks will differ.
    if not is_known and (trusted or np.count_nonzero(seen) <= FEWEST_OWN):
        detectable = math.nan
    return Closest((labels[first], labels[second]), float(size[closest]), detectable)


def sequential_outlook(gaps: Floats, by: Measure, margin: float, most: int) -> tuple[int, float]:
    """The blocks by which a comparison would probably end, and what `most` of them could detect."""
    if np.count_nonzero(gaps) <= FEWEST_OWN:
        return most, math.nan if most >= FEWEST_BLOCKS else math.inf
    blocks = np.geomspace(min(FEWEST_BLOCKS, most), most, 400)
    reach = reach_after(blocks, gaps.var() * blocks, by)
    size = abs(gaps.mean())
    ends = (reach < size) | (size + reach < margin) | (blocks == blocks[-1])
    detectable = detectable_beyond(reach[-1], gaps.std() / math.sqrt(most))
    detectable = detectable if tells_spread(gaps, by) else math.nan
    return round(blocks[ends][0]), detectable if most >= FEWEST_BLOCKS else math.inf
