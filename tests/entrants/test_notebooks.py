"""A notebook plays what "Run all" would define, or is refused."""

import json
import os
import re
import sys
import tempfile
import types
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import tourney
from tests.support.exports import notebook
from tourney import InputError
from tourney.entrants.code import Code
from tourney.entrants.entrant import Source
from tourney.entrants.files import File
from tourney.entrants.importing import Namespace
from tourney.entrants.notebooks.cells import as_module
from tourney.entrants.surroundings import KNOWN, Surroundings, marks_of

BOT = """
class Bot(tourney.Strategy):
    def weights(self):
        return [W, list(KEEP), model.sign, list(model.seen), dict(TABLE), scale(), V.tolist()]

    def play(self, turn):
        bias = hash(repr(self.weights()).encode().hex().count("3")) + sum(KEEP) + W + model.sign
        return turn.best_play(lambda tile: (tile.number * 7 + bias) % 11 - 2)
"""
START = """
import tourney, copy, heapq, os, random
import numpy as np
V = np.arange(4.0)
view = V[1:]
from tourney import compare as duel
class Model:
    sign = -1
    def __init__(self, seen=None):
        self.seen = [] if seen is None else seen
    def fit(self, by=1):
        self.sign += by
        return self
W, KEEP, TABLE, model = 1, [1, 2, 3], {}, Model()
a, b, box, scores, spare, it = [4], [5], {"x": []}, [], Model(), iter(range(99))
def scale(): return 1
def fill(target=KEEP): target.append(7)
def bump():
    global W
    W += 1
def pick(): return KEEP
def evaluate(): return tourney.run(strategies=[Bot()]).standings["mean_score"][0]
f = fill
random.seed(0)
"""
LISTS = st.sampled_from(["KEEP", "a", "b", "box['x']", "model.seen", "spare.seen", "pick()"])
NAMES = st.sampled_from(["KEEP", "a", "b", "model.seen", "box['x']"])
MODELS = st.sampled_from(["model", "spare"])
NUMBERS = st.sampled_from(
    [
        *("2", "W", "len(a)", "sum(KEEP)", "len(scores)", "spare.sign", "next(it)", "scale()"),
        *("evaluate()", "random.randrange(9)", "sum(x for x in b)"),
    ]
)


def forms(*templates):
    fields = {"L": LISTS, "M": LISTS, "name": NAMES, "n": NUMBERS, "m": MODELS, "o": MODELS}
    filled = [
        st.builds(text.format, **{key: one for key, one in fields.items() if f"{{{key}}}" in text})
        for text in templates
    ]
    # Unlike `one_of`, this stays one choice when it is joined to another.
    return st.sampled_from(filled).flatmap(lambda one: one)


SIMPLE = forms(
    *("W = {n}", "W += {n}", "{name} = [{n}]", "{name} = {L}", "{name} = list({L})", "a = b = []"),
    *("a, b = b, {L}", "{name} += [{n}]", "{L}.append({n})", "{L}.reverse()", "{L}[:] = [{n}]"),
    *("{L}.extend({M})", "del {L}[:1]", "TABLE['k'] = {n}", "TABLE = box", "box = {{'x': {L}}}"),
    *("{m}.fit({n})", "{m} = Model({L})", "{m} = {o}", "{m} = {o}.fit()", "{m}.sign = {n}"),
    *("Model.sign = {n}", "setattr({m}, 'sign', {n})", "{m} = copy.copy({o})", "fill()", "bump()"),
    *(
        "fill({L})",
        "f({L})",
        "f = {L}.extend",
        "f = lambda xs: xs.append({n})",
        "scale = lambda: W",
    ),
    *("list(map({L}.append, [1]))", "list(map(fill, [{L}]))", "heapq.heappush({L}, {n})"),
    *("[{L}.append(x) for x in (1, 2)]", "print({L}, {n})", "random.random()", "(W := {n})"),
    *("results = tourney.run(strategies=[Bot()])", "scores.append({n})"),
    "print(tourney.run(strategies=[Bot()]).standings)",
    *("np.clip(V, 1, {n}, V)", "np.add(view, {n}, view)", "V.fill({n})", "view += {n}"),
    *("np.copyto(V, V[::-1] * {n})", "np.put(view, 0, {n})", "W = int(V.sum())"),
    *("os.environ['LEVEL'] = str({n})", "W = int(os.environ.get('LEVEL', 0))"),
    "getattr({m}, 'fit')()",
    "globals()['W'] = {n}",
)
MAGICS = forms(
    *("%env LEVEL=7", "%time W = {n}", "%%time\n{L}.append({n})", "%%capture\nW += {n}"),
    *("!echo 5 > w.txt", "W = int(open('w.txt').read()) if os.path.exists('w.txt') else W"),
    "%%writefile w.txt\n6",
)
STATEMENTS = SIMPLE | st.builds(
    "{}\n    {}\n    {}".format,
    forms("for W in (3, 4):", "for a in ([1], [2]):", "if {n} > 1:", "if __name__ == '__main__':")
    | st.just("def bump():\n    global W, KEEP, a, b, TABLE, box, model, spare, f, scale"),
    SIMPLE,
    SIMPLE,
)
RESULTS = types.SimpleNamespace(standings=pd.DataFrame({"mean_score": [42]}))


@contextmanager
def main_restored():
    before = sys.modules["__main__"]
    yield
    sys.modules["__main__"] = before


def weights_in_ipython(cells):
    """None if it is no working notebook."""
    config = Config({"HistoryManager": {"enabled": False}})
    with (
        main_restored(),
        patch.dict(os.environ),
        patch.multiple(tourney, run=lambda **_: RESULTS),
    ):
        shell = InteractiveShell(ipython_dir=".", config=config)
        shell.showtraceback = lambda *_, **__: None
        shell.system = os.system
        Path("w.txt").unlink(missing_ok=True)
        if all(shell.run_cell(cell, silent=True).success for cell in cells):
            with suppress(RecursionError, TypeError):
                return repr(shell.user_ns["Bot"]().weights())
    return None


def loaded(*cells):
    """The variables of a notebook, as an entrant has them."""
    files = {"hw.py": File.of(as_module(notebook(*cells).encode())[0])}
    source = Source(
        kind="file", file="hw.py", surroundings=Surroundings(marks=marks_of([f"{KNOWN}."]))
    )
    code = Code.in_copy(source, files, Path(tempfile.mkdtemp(dir=".")).resolve())
    with patch.dict(os.environ):
        try:
            module = code.module()
            bot = vars(module).get("Bot")
            return vars(module) | {"weights": hasattr(bot, "weights") and repr(bot().weights())}
        finally:
            Namespace.leave()


@settings(max_examples=300)
@given(st.lists(STATEMENTS | MAGICS, max_size=8), st.integers(0, 8))
@pytest.mark.slow
def test_each_notebook_defines_what_ipython_does_or_is_refused(statements, place):
    cells = [START, BOT, *statements[:place], *[BOT][: place % 2], *statements[place:]]
    if expected := weights_in_ipython(cells):
        try:
            assert loaded(*cells)["weights"] == expected
        except InputError:
            assert any(re.search(r"evaluate\(\)|\.standings|!", one) for one in statements)


@pytest.mark.parametrize(
    "cells",
    [
        ["model.fit(2)", "KEEP.remove(2)", "fill()"],
        ["a = KEEP", "for W in (5, 8):\n    tourney.run(strategies=[Bot()], games=2)", "a.pop()"],
        ["if __name__ == '__main__':\n    bump()"],
    ],
)
def test_a_notebook_has_the_games_of_its_script(run, cells):
    plain = [
        cell.replace("tourney.run(", "dict(").replace("'__main__'", "__name__") for cell in cells
    ]
    Path("hw.ipynb").write_text(notebook(START, BOT, *cells))
    Path("script.py").write_text("\n".join([START, BOT, *plain]))
    Path("untrained.py").write_text(START + BOT)
    played, script, untrained = (
        run(file, "random", seed=1).rounds for file in ("hw.ipynb", "script.py", "untrained.py")
    )
    assert played.equals(script)
    assert not played.equals(untrained)


TOP = "import tourney\nimport numpy as np\nW = 1"
SMALL_BOT = """
class Bot(tourney.Strategy):
    k: float = 1
    def __init__(self, **given):
        super().__init__(**given)
        self.table = np.ones(14)
    def play(self, turn):
        return turn.best_play(lambda tile: W * self.k * self.table[tile.number])
"""


@pytest.mark.parametrize(
    "experiment",
    [
        "results = tourney.run(strategies=[Bot(), 'random'])\nresults.standings\nresults.plot()",
        "import seaborn as sns, matplotlib.pyplot as plt\nr = tourney.run()\nsns.barplot(r.games)",
        "scores = []\nfor k in (1, 2):\n    r = tourney.compare(Bot(k=k), 'random')\n"
        "    scores.append((k, W, r.difference))\nprint(np.mean(scores), max(scores))",
        "def score(k):\n    return tourney.run(strategies=[Bot(k=k)]).standings\n"
        "table = {}\nfor k in [W, 2]:\n    table[k] = score(k)",
        "from google.colab import drive\ndrive.mount('/content/drive')\n!ls\n%matplotlib inline",
        "%%timeit\nBot().play(tourney.Turn('r1-3'))",
        "from tourney import *\nprint(run(strategies=[Bot()]).standings.to_csv('scores.csv'))",
        "game = tourney.Game()\nwhile not game.over:\n    game.step(game.turn.best_play())",
        "found = tourney.exploit(Bot())\nprint(found.gain)",
        "import matplotlib.pyplot as plt\n!pip install x\nplt.plot([1, W])\nplt.show()\n"
        "bot = Bot(k=2)\nprint(tourney.compare(bot, 'hoarder').verdict, W)",
        "and now some prose",
    ],
)
def test_usual_experiments_do_no_harm(experiment):
    found = loaded(TOP, SMALL_BOT, experiment, "AFTER = 2")
    assert (found["W"], found["AFTER"], found["Bot"]().k) == (1, 2, 1)


@pytest.mark.parametrize(
    "cell", ["%time W = 2", "%%time\nW = 2", "%%capture out\nW = 2", "W = %time 2", "W = (7\n% 5)"]
)
def test_python_inside_a_magic_counts(cell):
    assert loaded(TOP, cell, SMALL_BOT)["W"] == 2


@pytest.mark.parametrize(
    ("cell", "named"),
    [
        ("%run train.py", "%run train.py"),
        ("W = !cat w.txt", "W = !cat w.txt"),
        ("%timeit W += 1", "%timeit W \\+= 1"),
        ("W = [1,", r'cell 2: "W = \[1," fails with SyntaxError'),
        ("W = np.load('gone.npy')", "fails with FileNotFoundError"),
        ("W = int(input())", "needs a person"),
        ("raise SystemExit\nW = 2", "raise SystemExit"),
        (
            "NAME, r = 'w.txt', tourney.run()\nprint(1, file=open(NAME, 'w'), end=r.games)\n"
            "W = len(open(NAME).read())",
            "needs the results",
        ),
        (
            "import os\n!python train.py\nW = os.path.exists('w.txt')",
            '"!python train.py" needs a shell, and w.txt',
        ),
        ("class Other(tourney.Strategy):\n    k = 1 / 0", "ZeroDivisionError.*defines a strategy"),
        ("best = tourney.tune('a', 'b')\nW = best.parameters['k']", "W = best.parameters"),
        ("try:\n    W = tourney.run().games\nexcept:\n    pass", '"try:" needs the results'),
    ],
)
def test_where_it_cannot_be_told_the_statement_is_named(run, cell, named):
    Path("hw.ipynb").write_text(notebook("import tourney, numpy as np\nW = 1", cell, SMALL_BOT))
    with pytest.raises(InputError, match=named):
        run("hw.ipynb")


def test_a_file_that_a_cell_writes_is_there(run):
    cells = ["%%writefile helper.py\nW = 1", "import tourney, numpy as np\nfrom helper import W"]
    Path("hw.ipynb").write_text(notebook(*cells, SMALL_BOT))
    assert set(run("hw.ipynb", strict=True).manifest.entrants[0].files) == {"hw.py"}
    assert "helper" not in sys.modules


def test_a_notebook_that_only_writes_the_strategy_is_entered(run):
    Path("hw.ipynb").write_text(notebook(f"%%writefile bot.py\n{TOP}\n{SMALL_BOT}"))
    assert run("hw.ipynb", strict=True).manifest.labels == ["bot"]


@pytest.mark.usefixtures("impatient")
def test_a_slow_statement_is_named(run):
    slow = "import time\ndef experiment():\n    time.sleep(99)\nexperiment()"
    Path("hw.ipynb").write_text(notebook(TOP, SMALL_BOT, slow))
    with pytest.raises(InputError, match=r'cell 3: "experiment\(\)" was still running'):
        run("hw.ipynb", move_seconds=1)


def test_outputs_are_no_part_of_it():
    plain = json.loads(notebook(TOP, SMALL_BOT))
    plain["cells"][0]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "a key"}]
    assert as_module(json.dumps(plain).encode()) == as_module(notebook(TOP, SMALL_BOT).encode())
