"""Every job as a whole command, on one core and on all: python -m benchmarks.cores [JOB ...]

With a CUDA device, it also times a network on that.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path

from benchmarks.timing import timed
from tourney.engine.warmup import compile_engine
from tourney.machine import Scratch, usable_cpus

NETWORK = """
import torch
from tourney import Strategy

class Network(Strategy):
    device: str = "cpu"

    def __init__(self, **parameters):
        super().__init__(**parameters)
        torch.manual_seed(0)
        layers = [torch.nn.LazyLinear(4096)]
        for _ in range(4):
            layers += [torch.nn.ReLU(), torch.nn.Linear(4096, 4096)]
        self.net = torch.nn.Sequential(*layers, torch.nn.Linear(4096, 53)).to(self.device)

    def play_many(self, turns):
        with torch.no_grad():
            seen = torch.as_tensor(turns.observations, dtype=torch.float32, device=self.device)
            return turns.best_plays(1 + self.net(seen).sigmoid().round(decimals=1).cpu().numpy())
"""
JOBS = {
    "run": "run --games 60000",
    "compare": "compare leftovers most-points --rules must-lay --margin 0 --max-games 3000",
    "skill": "run -s joker-saver -s most-points --games 2000 --by skill",
    "league": "league l -s champion -s hoarder -s novice -s lookahead --max-games 256",
    "grid": "grid g -s hoarder -s novice --vary penalty_tiles=1,3,7 --vary players=2,4",
    "tune": "tune hoarder --against novice --trials 15 --games 1000",
    "exploit": "exploit hoarder --games 2048 --rounds 1",
}
ON_NETWORK = "run -s most-points --games 4000 -s network.py:device="
NETWORKS = {
    "network on the CPUs": f"{ON_NETWORK}cpu --workers {usable_cpus()}",
    "network on the GPU, no workers": f"{ON_NETWORK}cuda --workers 0",
    "network on the GPU, four workers": f"{ON_NETWORK}cuda --workers 4 --worker-gpus 0.25",
}


def seconds(command: str) -> float:
    with Scratch() as scratch:
        Path(scratch, "network.py").write_text(NETWORK)
        words = [sys.executable, "-m", "tourney", *command.split(), "--seed", "1"]
        run = partial(subprocess.run, words, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
        return timed(run)


if __name__ == "__main__":
    compile_engine()
    seconds("run -s hoarder -s novice --games 2 --by skill")  # Compiles the rest.
    for name in sys.argv[1:] or [*JOBS, "network"]:
        if name == "network":
            for title, command in NETWORKS.items():
                print(f"{title}: {seconds(command):.0f} s", flush=True)
            continue
        alone, together = (seconds(JOBS[name] + more) for more in (" --workers 0", ""))
        print(f"{name}: {alone:.0f} s on one core, {together:.0f} s on {usable_cpus()}", flush=True)
