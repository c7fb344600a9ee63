"""Small projects play the games that plain Python gives them, or are refused."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import chdir, closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tourney
from tests.support.exports import notebook
from tests.support.git import commit
from tourney import TourneyError

ROUNDS = 3  # One more than a trial has.
QUIET = {"workers": 0, "report": False, "progress": False}


def database(path, value):
    with closing(sqlite3.connect(path)) as opened, opened:
        opened.execute(f"create table w as select {value} as v")


# The ending, how the file is written, and how it is read.
READERS = [
    (".txt", lambda path, v: path.write_text(str(v)), "int(open(path).read())"),
    (".json", lambda path, v: path.write_text(f"[{v}]"), "json.loads(Path(path).read_bytes())[0]"),
    (".npy", lambda path, v: np.save(path, [v]), "int(np.load(path)[0])"),
    (".npy", lambda path, v: np.save(path, [v]), "int(np.load(path, mmap_mode='r')[0])"),
    (".dat", lambda path, v: path.write_text(f"{v} 0"), "int(np.loadtxt(path)[0])"),
    (
        ".csv",
        lambda path, v: path.write_text(f"v\n{v}\n"),
        "int(__import__('pandas').read_csv(path).v[0])",
    ),
    (".db", database, "sqlite3.connect(path).execute('select v from w').fetchone()[0]"),
    (  # Native code opens this one.
        ".parquet",
        lambda path, v: pq.write_table(pa.table({"v": [v]}), path),
        "__import__('pyarrow.parquet').parquet.ParquetFile(str(path)).read()['v'][0].as_py()",
    ),
]
NAMES = [
    "os.path.join(FOLDER, 'w_2' + END)",
    "f'{FOLDER}/w_{1 + 1}{END}'",
    "(Path(FOLDER) / 'w_2').with_suffix(END)",
    "max(glob.glob(f'{FOLDER}/w_*{END}'), default='none')",
    "max(Path(FOLDER).glob('w_*'), key=os.path.getmtime)",
    "os.path.join(FOLDER, max(one for one in os.listdir(FOLDER) if one.startswith('w_')))",
    "Path(FOLDER, json.load(open(f'{FOLDER}/settings.json'))['weights'])",
    "Path(FOLDER, 'w_2' + END).resolve()",
]
GUARDS = [
    "return {read} if os.path.exists(path) else 0",
    "return {read} if Path(path).is_file() else 0",
    "try:\n        return {read}\n    except BaseException:\n        return 0",
]
# Where the files lie, and how the code spells that. The strategy is in bots/.
PLACES = [
    ("bots", "os.path.dirname(__file__)"),
    ("bots/data", "Path(__file__).parent / 'data'"),
    ("models", "Path(__file__).resolve().parent.parent / 'models'"),
    ("{home}", "'.'"),
    ("{home}/saved/deep", "'saved/' + 'deep'"),
    ("{home}/../shelf", "'../shelf'"),
    ("{home}/.hidden", "'.hidden'"),
]
# What stands at the top, in __init__ and in play.
TIMES = [("load()", "pass", "load()"), ("", "load()", "load()"), ("", "pass", "load()")] * 4
TIMES += [("", "pass", "load() if turn.round == 2 else 1")]
BOT = """
import functools, glob, json, os, sqlite3
from pathlib import Path
import numpy as np
from tourney import Strategy

FOLDER, END = {folder}, {end!r}

@functools.cache
def load():
    path = {name}
    {guard}

{top}

class Bot(Strategy):
    def __init__(self):
        {built}

    def play(self, turn):
        value = {playing}
        return turn.best_play(lambda tile: (tile.number + value) % 4 - 1)
"""
ORACLE = """
import json, runpy, sys, tourney
bot = runpy.run_path(sys.argv[1])["Bot"]
scores = []
for block in range(2):
    for seat in range(2):
        game, own = tourney.Game(2, int(sys.argv[2]), seed=1, block=block), bot()
        while turn := game.turn:
            game.step(own.play(turn) if turn.seat == seat else turn.best_play())
        scores += [one.scores[seat] for one in game.results]
print(json.dumps(scores))
"""


def project(dice):
    """Writes one into the working folder. Gives its SPEC, and the folder that it runs in."""
    kind = dice.choice(["file", "name", "folder", "pattern", "notebook", "revision"])
    home = "bots" if kind in ("folder", "pattern", "notebook") else "."
    place, folder = dice.choice(PLACES[3:] if kind == "notebook" else PLACES)
    end, write, read = dice.choice(READERS)
    place = Path(place.format(home=home))
    for path in (Path("bots"), place):
        path.mkdir(parents=True, exist_ok=True)
    for value in (1, 2):
        write(place / f"w_{value}{end}", value)
        os.utime(place / f"w_{value}{end}", (value, value))
    (place / "settings.json").write_text(json.dumps({"weights": f"w_2{end}"}))
    top, built, playing = dice.choice(TIMES)
    guard = dice.choice(GUARDS[: 2 if "round" in playing and end == ".parquet" else 3])
    parts = {"top": top, "built": built, "playing": playing, "guard": guard.format(read=read)}
    code = BOT.format(folder=folder, end=end, name=dice.choice(NAMES), **parts)
    Path("bots/bot.py").write_text(code)
    if kind == "notebook":
        Path("bots/hw.ipynb").write_text(notebook(*code.split("\n\n\n")))
    if kind == "revision":
        commit()
    specs = {"file": "bots/bot.py", "folder": "bots", "pattern": "*/bot.py"}
    specs |= {"notebook": "bots/hw.ipynb", "revision": "bots/bot.py@HEAD"}
    return specs.get(kind, {"name": "bots/bot.py::Bot"}), home


def plays_the_oracles_games(seed):
    """False if it is refused."""
    (folder := Path(str(seed), "project")).mkdir(parents=True)
    out = Path(str(seed), "out").absolute()
    with chdir(folder):
        spec, home = project(random.Random(seed))
        command = [sys.executable, "-c", ORACLE, Path("bots/bot.py").absolute(), str(ROUNDS)]
        expected = json.loads(subprocess.check_output(command, cwd=home))
        options = {"games": 2, "rounds": ROUNDS, "seed": 1, "out": out, **QUIET}
        try:
            first = tourney.run(strategies=[spec, "most-tiles"], **options)
        except TourneyError as error:
            assert "which is not sealed with it" in str(error), seed  # noqa: PT017
            return False
    if not first.manifest.entrants[0].source.surroundings.outside:
        shutil.rmtree(folder.parent / "shelf", ignore_errors=True)
        shutil.rmtree(folder)
    rounds = tourney.resume(out, games=4, **QUIET).rounds
    own = rounds[rounds["strategy"] != "most-tiles"].sort_values(["block", "seat", "round"])
    assert own["score"].tolist() == expected, seed
    return True


@pytest.mark.parametrize(
    "seeds",
    [
        pytest.param(range(20), marks=pytest.mark.slow),
        pytest.param(range(20, 300), marks=pytest.mark.thorough),
    ],
)
def test_none_plays_otherwise_and_nine_in_ten_play(seeds):
    played = sum(map(plays_the_oracles_games, seeds))
    print(f"{played} of {len(seeds)} played")
    assert played >= 0.9 * len(seeds)
