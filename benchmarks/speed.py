"""Speed, as ratios measured side by side in one run: python -m benchmarks.speed [SEED]"""

import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median
from time import perf_counter, process_time

import tourney
from benchmarks import peer, positions
from tourney import Play, Turn
from tourney.config.request import request
from tourney.report.terminal import say, show_table
from tourney.store.folder import RunFolder
from tourney.tabletop.melds import flaw
from tourney.tabletop.tiles import rack_code
from tourney.workers.batch import Job
from tourney.workers.dispatch import Workers

DUEL = ["most-tiles", "most-points"]
Row = tuple[str, str, str, float, float]


def timed(action: Callable[[], object]) -> float:
    began = perf_counter()
    action()
    return perf_counter() - began


def is_legal(turn: Turn, play: Play | None) -> bool:
    if play is None:
        return True
    before = [*turn.rack, *(tile for meld in turn.melds for tile in meld)]
    after = [*play.rack, *(tile for meld in play.table for tile in meld)]
    same = Counter(rack_code(tile.code) for tile in before) == Counter(
        rack_code(tile.code) for tile in after
    )
    return same and not any(map(flaw, play.table))


def searches(turns: list[Turn]) -> tuple[list[float], list[float]]:
    """Our seconds and the peer's for each position, after checking both answers."""
    theirs = []
    for turn in turns:
        state, began = peer.state_of(turn), perf_counter()
        answer = peer.RULES.solve(state)
        theirs.append(perf_counter() - began)
        play = turn.best_play()
        assert is_legal(turn, play), turn
        assert peer.is_legal(state, answer), turn
        assert len(answer.tiles if answer else ()) <= len(
            play.laid if play else ()
        ) or not peer.same_question(turn, state), turn
    # Whole passes, so that no position is timed while the processor still remembers it.
    passes = [[timed(turn.best_play) for turn in turns] for _ in range(5)]
    return [median(times) for times in zip(*passes, strict=True)], theirs


def whole_rounds(preset: str, seed: int) -> tuple[float, float]:
    """Seconds for a round and turns in a round, from config to stored results and moves."""
    with tempfile.TemporaryDirectory() as out:
        began = perf_counter()
        results = tourney.run(
            strategies=DUEL,
            games=4000,
            rules=preset,
            seed=seed,
            workers=0,
            out=out,
            report=False,
            progress=False,
        )
        seconds = perf_counter() - began
        return seconds / 16_000, results.rounds["turns"].mean()


def steady_rate(workers: int, seed: int) -> tuple[float, float]:
    """Blocks a second once all workers are playing, and the driver's processor seconds for a
    batch.
    """
    asked = request(None, {"strategies": DUEL, "seed": seed})
    roster = asked.roster()
    job, marks = Job(asked.manifest(roster), roster.bundles), []
    with tempfile.TemporaryDirectory() as out, Workers(workers, None) as workers:
        folder = RunFolder.create(Path(out), job.manifest, job.bundles)
        for batch in filter(None, workers.play(job, range(10**9))):
            folder.write(batch.part)
            marks.append((perf_counter(), process_time(), batch.part.blocks.stop))
            if marks[-1][0] - marks[0][0] > 25:
                break
    steady = [mark for mark in marks if mark[0] - marks[0][0] > 5]
    seconds, processor, blocks = (
        last - first for first, last in zip(steady[0], steady[-1], strict=True)
    )
    return blocks / seconds, processor / (len(steady) - 1)


def start_up(*words: str) -> float:
    return median(
        timed(lambda: subprocess.run(words, check=True, capture_output=True)) for _ in range(7)
    )


def against_peer(preset: str, seed: int, search_target: int, round_target: int) -> list[Row]:
    rows, calls = [], []
    for name, turns in (
        ("recorded", positions.recorded(preset)),
        ("fresh", positions.fresh(preset, seed, 600)),
    ):
        ours, theirs = map(mean, searches(turns))
        calls.append(theirs)
        rows.append(
            (
                f"search, {preset}, {name}",
                f"{ours * 1e6:.1f} µs",
                f"{theirs * 1e3:.1f} ms",
                theirs / ours,
                search_target,
            )
        )
    seconds, turns_played = whole_rounds(preset, seed)
    baseline = turns_played * min(calls)
    rows.append(
        (
            f"whole rounds, {preset}",
            f"{1 / seconds:,.0f} /s",
            f"{1 / baseline:.1f} /s",
            baseline / seconds,
            round_target,
        )
    )
    ours, theirs = max(
        zip(*searches(positions.hard(preset, seed, 60)), strict=True),
        key=lambda pair: pair[0] / pair[1],
    )
    return [
        *rows,
        (
            f"hard positions, {preset}, worst ratio",
            f"{ours * 1e3:.2f} ms",
            f"{theirs * 1e3:.1f} ms",
            theirs / ours,
            1,
        ),
    ]


def main(seed: int) -> None:
    peer.RULES.solve(peer.state_of(Turn("r1-3")))
    rows = against_peer("rummy-cube", seed, 500, 400) + against_peer("classic", seed, 150, 150)
    (alone, _), (both, per_batch) = steady_rate(0, seed), steady_rate(2, seed)
    rows.append(
        (
            "two Ray workers against --workers 0",
            f"{8 * both:,.0f} /s",
            f"{8 * alone:,.0f} /s",
            both / alone,
            1.75,
        )
    )
    ours, theirs = (
        start_up(str(Path(sys.executable).with_name("tourney")), "--help"),
        start_up(sys.executable, "-c", "import pandas"),
    )
    rows.append(
        (
            "tourney --help against import pandas",
            f"{ours * 1e3:.0f} ms",
            f"{theirs * 1e3:.0f} ms",
            theirs / ours,
            1,
        )
    )
    cells = [
        [
            *row[:3],
            f"{row[3]:,.{2 * (row[3] < 10)}f}",
            f"{row[4]:g}",
            "met" if row[3] >= row[4] else "MISSED",
        ]
        for row in rows
    ]
    show_table([f"Seed {seed}", "Ours", "Baseline", "Ratio", "Target", ""], cells)
    say("\nBoth sides gave legal answers, and the peer never laid more tiles on the same question.")
    say(
        f"The driver spends {per_batch * 1e3:.0f} ms on a batch of 1 s, enough to feed "
        f"{1 / per_batch:.0f} workers."
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else random.randrange(10**6))
