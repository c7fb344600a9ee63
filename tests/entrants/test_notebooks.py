"""A notebook plays what "Run all" would define, or is refused."""

import sys
import types
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tourney
from tests.support.exports import notebook
from tourney import InputError
from tourney.engine.player import Unscorable
from tourney.entrants.left_out import tournaments_left_out
from tourney.entrants.notebooks.cells import as_module

BOT = """
class Bot(tourney.Strategy):
    def weights(self):
        return [W, list(KEEP), model.sign, list(model.seen), dict(TABLE), scale()]

    def play(self, turn):
        bias = hash(repr(self.weights()).encode().hex().count("3")) + sum(KEEP) + W + model.sign
        return turn.best_play(lambda tile: (tile.number * 7 + bias) % 11 - 2)
"""
START = """
import tourney, copy, heapq, random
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
    *("results = tourney.run(strategies=[Bot()])", "duel(Bot(), 'random')", "scores.append({n})"),
    "print(tourney.run(strategies=[Bot()]).standings)",
    "getattr({m}, 'fit')()",
    "globals()['W'] = {n}",
)
STATEMENTS = SIMPLE | st.builds(
    "{}\n    {}\n    {}".format,
    forms("for W in (3, 4):", "for a in ([1], [2]):", "if {n} > 1:", "if __name__ == '__main__':")
    | st.just("def bump():\n    global W, KEEP, a, b, TABLE, box, model, spare, f, scale"),
    SIMPLE,
    SIMPLE,
)
RESULTS = types.SimpleNamespace(standings=pd.DataFrame({"mean_score": [42]}))


def weights_after(code, name):
    module = {"__name__": name}
    exec(code, module)
    return module["Bot"]().weights()


@settings(max_examples=600)
@given(st.lists(STATEMENTS, max_size=8), st.integers(0, 8))
@pytest.mark.slow
def test_each_notebook_defines_what_its_script_does_or_is_refused(statements, place):
    cells = [START, BOT, *statements[:place], *[BOT][: place % 2], *statements[place:]]
    with patch.multiple(tourney, run=lambda **_: RESULTS, compare=lambda *_: RESULTS):
        try:
            expected = repr(weights_after("\n".join(cells), "__main__"))
        except (RecursionError, TypeError, SyntaxError, StopIteration):
            return  # It is no working notebook.
    module, _ = as_module(notebook(*cells).encode())
    try:
        with tournaments_left_out():
            assert repr(weights_after(module, "hw")) == expected
    except Unscorable:
        assert any("evaluate()" in one or ".standings" in one for one in statements)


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


def converted(*cells):
    return as_module(notebook("import tourney\nimport numpy as np\nW = 1", *cells).encode())[
        0
    ].decode()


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
        "and now some prose",
    ],
)
def test_usual_experiments_are_left_out(experiment):
    assert converted(SMALL_BOT, experiment).replace("from tourney import *\n\n", "") == converted(
        SMALL_BOT
    )


@pytest.mark.parametrize(
    "cell", ["%time W = 2", "%%time\nW = 2", "%%capture out\nW = 2", "W = %time 2", "W = (7\n% 5)"]
)
def test_python_inside_a_magic_counts(cell):
    module = {}
    exec(converted(cell, SMALL_BOT), module)
    assert module["W"] == 2


@pytest.mark.parametrize(
    ("cell", "named"),
    [
        ("%run train.py", "%run train.py"),
        ("W = !cat w.txt", "W = !cat w.txt"),
        ("%timeit W += 1", "%timeit W \\+= 1"),
        ("W = [1,", "cell 2, line 1"),
        ("best = tourney.tune('a', 'b')\nW = best.parameters['k']", "W = best.parameters"),
        ("try:\n    W = tourney.run().games\nexcept:\n    pass", "tourney.run\\(\\).games"),
    ],
)
def test_where_it_cannot_be_told_the_statement_is_named(run, cell, named):
    Path("hw.ipynb").write_text(notebook("import tourney, numpy as np\nW = 1", cell, SMALL_BOT))
    with pytest.raises(InputError, match=named):
        run("hw.ipynb")


def test_a_file_that_a_cell_writes_is_there(run):
    cells = ["%%writefile helper.py\nW = 1", "import tourney, numpy as np\nfrom helper import W"]
    Path("hw.ipynb").write_text(notebook(*cells, SMALL_BOT))
    assert set(run("hw.ipynb", strict=True).manifest.entrants[0].files) == {"hw.py", "helper.py"}
    assert "helper" not in sys.modules
