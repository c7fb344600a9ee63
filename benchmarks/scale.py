"""Memory and report time as runs grow, as ratios within one run: python -m benchmarks.scale

With the argument `batched`, it plays a duel in which a file has `play_many`.
"""

import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from time import perf_counter, sleep

import psutil

from benchmarks.batches import GREEDY
from tourney.engine.warmup import ready_engine
from tourney.machine import usable_cpus
from tourney.report.terminal import say, show_table

ENTRANTS = [
    "most-tiles",
    "most-points",
    "score-aware",
    "score-aware:danger=1",
    "score-aware:lead=0",
    "most-tiles",
]


def playing(games: int, out: Path) -> psutil.Popen:
    code = (
        f"import tourney; tourney.run(strategies={ENTRANTS}, games={games}, out={str(out)!r}, "
        f"workers={usable_cpus()}, report=False)"
    )
    return psutil.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL)


def peaks(process: psutil.Popen) -> Counter[str]:
    """The most resident memory, in MB, of the process and of any one of its workers."""
    most: Counter[str] = Counter()
    while process.poll() is None:
        with suppress(psutil.Error):
            workers = [
                child
                for child in process.children(recursive=True)
                if "TourneyWorker" in " ".join(child.cmdline())
            ]
            for role, member in [("driver", process), *(("worker", worker) for worker in workers)]:
                most[role] = max(most[role], member.memory_info().rss // 10**6)
        sleep(0.05)
    assert process.returncode == 0
    return most


def measure(rounds: int, out: Path) -> list[float]:
    played = peaks(playing(rounds // 4, out))
    began = perf_counter()
    reported = peaks(
        psutil.Popen([sys.executable, "-m", "tourney", "report", out], stdout=subprocess.DEVNULL)
    )
    return [played["driver"], played["worker"], perf_counter() - began, reported["driver"]]


def seconds_to_first_block(games: int, out: Path) -> float:
    began = perf_counter()
    process = playing(games, out)
    while not any(out.glob("results/*.parquet")):
        assert process.poll() is None
        sleep(0.02)
    seconds = perf_counter() - began
    process.terminate()
    process.wait()
    return seconds


def main() -> None:
    ready_engine()
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:] == ["batched"]:
            (file := Path(scratch, "greedy.py")).write_text(GREEDY)
            ENTRANTS[:] = [str(file), "most-points"]
        small, large = (
            measure(rounds, Path(scratch, str(rounds))) for rounds in (100_000, 1_000_000)
        )
        # Ray's own start varies by seconds, so each size gets the best of five, in turns.
        starts = [
            [
                seconds_to_first_block(games, Path(scratch, f"start-{games}-{turn}"))
                for games in (10**3, 10**9)
            ]
            for turn in range(5)
        ]
    few, many = map(min, zip(*starts, strict=True))
    names = [
        "driver while playing, MB",
        "worker while playing, MB",
        "report, seconds",
        "report, MB",
    ]
    rows = [
        [name, f"{one:.1f}", f"{ten:.1f}", f"{ten / one:.2f}"]
        for name, one, ten in zip(names, small, large, strict=True)
    ]
    show_table(["", "100,000 rounds", "1,000,000 rounds", "Ratio"], rows)
    say(
        f"\nFirst block saved: {few:.1f} s for a thousand games, {many:.1f} s for a billion "
        f"(ratio {many / few:.2f})."
    )


if __name__ == "__main__":
    main()
