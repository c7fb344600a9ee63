"""Which entrants are surely above which."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from tourney.analysis.intervals import ALPHA, Fit, Floats, Method, holm

Order = NDArray[np.bool_]  # [a, b] says that a is surely above b.


def gaps_between(
    found: Fit, block: NDArray[Any], bias: Floats, method: Method, farthest: Floats
) -> pd.DataFrame:
    """A row for each two groups: the difference between their means, from all of their blocks.

    Entrants at one table win from each other, so their errors are not independent. `bias` is a
    further error for each, which is allowed for as well. The `method` is that of a group's mean.
    """
    rows = pd.factorize(block)[0]
    errors = csr_array((found.error, (rows, found.group)))
    covariance = (errors.T @ errors).toarray() + np.outer(bias, bias)
    a, b = np.triu_indices(len(found.mean), 1)
    own = covariance.diagonal()
    variance = np.maximum(own[a] + own[b] - 2 * covariance[a, b], 0)
    freedom, blocks = (np.minimum(each[a], each[b]) for each in (found.freedom, found.blocks))
    most = np.broadcast_to(method.bounds[1], found.mean.shape) if method.bounds else None
    bounds = None if most is None else (-most[b], most[a])
    of_gaps = Method(method.sequential, 2 * method.guard, bounds, method.wary)
    farthest = farthest[a] + farthest[b]
    gaps = of_gaps.test(found.mean[a] - found.mean[b], variance, freedom, blocks, farthest)
    labels = found.index.astype(str)
    p_holm = holm(gaps["p"])
    ends = {"difference": gaps["mean"], "ci_low": gaps["ci_low"], "ci_high": gaps["ci_high"]}
    return pd.DataFrame(
        {"a": labels[a], "b": labels[b], **ends, "p_holm": p_holm, "decided": p_holm < ALPHA}
    )


def closure(above: Order) -> Order:
    """If a is above b and b above c, a is above c."""
    while ((wider := above | (above.astype(np.float32) @ above > 0)) != above).any():
        above = wider
    return above & ~above.T


def rank_ranges(above: Order, absent: int = 0) -> dict[str, NDArray[Any]]:
    """`absent` entrants have no games yet, and could be anywhere."""
    above = closure(above)
    return {
        "rank_best": 1 + above.sum(axis=0),
        "rank_worst": len(above) + absent - above.sum(axis=1),
    }
