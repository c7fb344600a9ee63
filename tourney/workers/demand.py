"""What each worker asks Ray for, and how many such workers a node can hold."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass

from tourney.errors import InputError


@dataclass(frozen=True)
class Demand:
    cpus: float = 1
    gpus: float = 0
    memory: int = 0

    def __post_init__(self) -> None:
        for key, count in (("worker_cpus", self.cpus), ("worker_gpus", self.gpus)):
            if count > 1 and count % 1:
                raise InputError(f"{key}: give a whole number, or a fraction below 1")

    def fitting(self, node: Mapping[str, float]) -> int:
        """A fraction of a GPU lies within one device."""
        counts = [node.get("CPU", 0) / self.cpus]
        if gpus := self.gpus:
            counts.append(node.get("GPU", 0) * (math.floor(1 / gpus) if gpus < 1 else 1 / gpus))
        if self.memory:
            counts.append(node.get("memory", 0) / self.memory)
        return math.floor(min(counts) + 1e-9)

    def unmet_by(self, nodes: list[Mapping[str, float]]) -> str:
        own = {"CPU": self.cpus, "GPU": self.gpus, "memory": self.memory}
        kinds = list(dict.fromkeys(map(_spelt, nodes)))[:5]
        return (
            f"no Ray node can hold a worker with {_spelt(own)}. The nodes have "
            f"{'; or '.join(kinds)}. Lower --worker-cpus, --worker-gpus or --worker-memory."
        )

    @property
    def own_gpus(self) -> int | None:
        """For a Ray of our own. None lets it count them."""
        if not self.gpus:
            return 0
        if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
            return None
        return sum(one not in ("", "-1") for one in listed.split(","))


USUAL = Demand()


def _spelt(node: Mapping[str, float]) -> str:
    memory = node.get("memory", 0)
    counts = f"{node.get('CPU', 0):g} CPU, {node.get('GPU', 0):g} GPU"
    return counts + (f", {memory / 1e9:,.1f} GB" if memory else "")
