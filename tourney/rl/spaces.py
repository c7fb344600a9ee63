"""The space of observations."""

from typing import Any

import numpy as np
from gymnasium import spaces

from tourney.engine.kernel.observing import FIELDS, LAYOUT


def observation_space() -> spaces.Space[Any]:
    high = np.concatenate([np.full(size, most, np.float32) for size, most in FIELDS.values()])
    low = np.zeros_like(high)
    low[LAYOUT["scores"]] = -high[LAYOUT["scores"]]
    return spaces.Box(low, high)
