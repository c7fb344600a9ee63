"""Speed, as ratios measured side by side in one run: python -m benchmarks.speed [SEED]"""

import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median
from time import perf_counter

from benchmarks import batches, interfaces, isolation, newcomers, peer, positions
from benchmarks.timing import Row, played, show, side_by_side, timed
from tourney import Play, Turn
from tourney.config.request import request
from tourney.report.terminal import say
from tourney.store.job_folder import TournamentFolder
from tourney.tabletop.melds import flaw
from tourney.tabletop.tiles import rack_code
from tourney.workers.assignment import Assignment
from tourney.workers.backlog import Backlog
from tourney.workers.dispatch import Workers

DUEL = ["most-tiles", "most-points"]
CUBE = "rummy-cube"
CLASSIC = "classic"
# Who plays, under which rules, and for how many games.
DUELS = [
    (str(Path(__file__).with_name("plain_hoarder.py")), "most-points", CLASSIC, 300),
    ("hoarder", "most-points", CLASSIC, 1500),
    ("hoarder", "hoarder", CLASSIC, 300),
    ("hoarder", "hoarder", CUBE, 500),
    (*DUEL, CUBE, 3000),
    (*DUEL, CLASSIC, 2000),
    ("keep-pairs", "most-points", CUBE, 1500),
]
BARE_RAY = """
from tourney.workers.private_ray import private_ray
with private_ray():
    import ray
    print(ray.get(ray.remote(lambda: "verdict").remote()), flush=True)
"""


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
        state = peer.state_of(turn)
        began = perf_counter()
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


def whole_rounds(seed: int) -> list[Row]:
    """The baseline is one call of the peer for each turn played."""

    def seconds_a_turn(first: str, second: str, rules: str, games: int) -> float:
        with played(first, second, games=games, rules=rules, seed=seed) as (results, seconds):
            turns[0] = results.rounds["turns"].mean()
        return seconds / (4 * games * turns[0])

    rows = []
    turns = [0.0]
    with played(*DUEL, games=2):
        pass  # Libraries load.
    for first, second, rules, games in DUELS:
        ours, theirs = side_by_side(
            partial(seconds_a_turn, first, second, rules, games),
            partial(peer.seconds_a_call, rules),
        )
        name = f"{Path(first).name} against {second}, {rules}"
        rates = (f"{1 / (turns[0] * one):,.0f} /s" for one in (ours, theirs))
        rows.append(Row(name, *rates, theirs / ours))
    return rows


def slowest_search(seed: int, call: float) -> Row:
    slowest = max(
        timed(partial(turn.best_play, weight)) for turn, weight in positions.huge(seed, 300)
    )
    return Row(
        "slowest search, 30 to 92 tiles",
        f"{slowest * 1e3:.0f} ms",
        f"{call * 1e3:.1f} ms",
        slowest / call,
    )


def seconds_until(mark: str, *words: str) -> float:
    """Until a command prints `mark`."""
    with tempfile.TemporaryDirectory() as scratch:
        began = perf_counter()
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            [sys.executable, *words], stdout=subprocess.PIPE, stderr=quiet, cwd=scratch, text=True
        ) as process:
            next(line for line in process.stdout if mark in line)
            seconds = perf_counter() - began
            process.communicate()
    return seconds


def _seconds(name: str, ours: Callable[[], float], theirs: Callable[[], float]) -> Row:
    first, second = side_by_side(ours, theirs)
    return Row(name, f"{first:.1f} s", f"{second:.1f} s", first / second)


def small_answer() -> Row:
    compare = ("is better than", "-m", "tourney", "compare", "most-tiles", "novice")
    bare = partial(seconds_until, "verdict", "-c", BARE_RAY)
    return _seconds("a small verdict against bare Ray", partial(seconds_until, *compare), bare)


def short_run() -> Row:
    run = partial(whole_command, "-m", "tourney", "run", "--games", "600")
    return _seconds(
        "600 games, by default against --workers 0", run, partial(run, "--workers", "0")
    )


def whole_command(*words: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, *words]
        return timed(partial(subprocess.run, command, cwd=scratch, check=True, capture_output=True))


def steady_rate(workers: int, seed: int) -> float:
    """Blocks a second once all workers are playing."""
    asked = request(None, {"strategies": DUEL, "seed": seed})
    roster = asked.roster()
    assignment = Assignment(asked.manifest(roster), roster.bundles)
    marks = []
    with tempfile.TemporaryDirectory() as out, Workers(workers, None) as hired:
        (founded := TournamentFolder(Path(out), assignment.manifest)).take_up(assignment.bundles)
        folder = founded.games
        for _, batch in filter(None, hired.play([Backlog(assignment, range(10**9))])):
            folder.write(batch.content)
            marks.append((perf_counter(), batch.blocks.stop))
            if marks[-1][0] - marks[0][0] > 18:
                break
    steady = [mark for mark in marks if mark[0] - marks[0][0] > 4]
    seconds, blocks = (last - first for first, last in zip(steady[0], steady[-1], strict=True))
    return blocks / seconds


def start_up(*words: str) -> float:
    return median(
        timed(lambda: subprocess.run(words, check=True, capture_output=True)) for _ in range(7)
    )


def against_peer(preset: str, seed: int) -> tuple[list[Row], float]:
    """With the peer's mean seconds on the recorded positions."""
    rows = []
    calls = []
    for name, turns in (
        ("recorded", positions.recorded(preset)),
        ("fresh", positions.fresh(preset, seed, 600)),
    ):
        ours, theirs = map(mean, searches(turns))
        calls.append(theirs)
        rows.append(
            Row(
                f"{preset}, {name}",
                f"{ours * 1e6:.1f} µs",
                f"{theirs * 1e3:.1f} ms",
                theirs / ours,
            )
        )
    ours, theirs = max(
        zip(*searches(positions.hard(preset, seed, 60)), strict=True),
        key=lambda pair: pair[0] / pair[1],
    )
    worst = Row(
        f"{preset}, hard, worst ratio",
        f"{ours * 1e3:.2f} ms",
        f"{theirs * 1e3:.1f} ms",
        theirs / ours,
    )
    return [*rows, worst], calls[0]


def commands(seed: int) -> list[Row]:
    alone = steady_rate(0, seed)
    both = steady_rate(2, seed)
    ours = start_up(str(Path(sys.executable).with_name("tourney")), "--help")
    theirs = start_up(sys.executable, "-c", "import pandas")
    return [
        Row(
            "two Ray workers against --workers 0",
            f"{8 * both:,.0f} /s",
            f"{8 * alone:,.0f} /s",
            both / alone,
        ),
        Row(
            "tourney --help against import pandas",
            f"{ours * 1e3:.0f} ms",
            f"{theirs * 1e3:.0f} ms",
            theirs / ours,
        ),
        small_answer(),
        short_run(),
    ]


def main(seed: int) -> None:
    peer.RULES.solve(peer.state_of(Turn("r1-3")))
    cube, cube_call = against_peer(CUBE, seed)
    classic, _ = against_peer(CLASSIC, seed)
    say(f"Seed {seed}. Both sides gave legal answers, and the peer never laid more tiles.\n")
    show("Searches", [*cube, *classic, slowest_search(seed, cube_call)])
    show("Rounds on one core", whole_rounds(seed))
    show("The plain way", newcomers.rows())
    show("Many games at once", batches.rows(seed, cube_call))
    show("Interfaces", interfaces.rows(seed))
    show("Isolation", isolation.rows(seed))
    show("Commands", commands(seed))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else random.randrange(10**6))
