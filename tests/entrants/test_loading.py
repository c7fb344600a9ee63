import sys
from pathlib import Path

import pytest

from tests.support.plugins import plugin
from tourney import InputError, Strategy

BUNDLED = [
    "most-tiles", "most-points", "random", "keep-pairs", "score-aware", "novice", "joker-saver",
    "late-opener",
    "one-at-a-time", "lookahead",
]  # fmt: skip


@pytest.mark.parametrize("rules", ["nothing-left", "most-tiles"])
def test_only_those_that_hold_back_pay_the_penalty(run, rules):
    eager = BUNDLED[:5] if rules == "nothing-left" else ["most-tiles", "random"]
    rounds = run(*eager, *BUNDLED[5:9], games=120, rounds=1, rules={"lay_all": rules}).rounds
    paid = rounds.groupby("strategy")["penalties"].sum()
    assert set(paid[paid == 0].index) == set(eager)


def test_entrants_are_labelled_by_name_and_given_parameters(run):
    labels = run(
        "Score Aware:Danger=05", "random", "random", "random:label=R", games=1
    ).manifest.labels
    assert labels == ["score-aware:danger=5", "random", "random#2", "R"]


def test_a_list_of_values_enters_one_entrant_for_each_labelled_by_what_differs(run):
    swept = {"name": "score-aware", "danger": [1, 2], "lead": 10}
    entrants = run(swept, "joker-saver:release-at=[0,5],label=saver", games=1).manifest.entrants
    assert [one.label for one in entrants] == [
        "score-aware:danger=1",
        "score-aware:danger=2",
        "saver:release_at=0",
        "saver:release_at=5",
    ]
    assert entrants[1].parameters == {"danger": 2, "lead": 10}


def test_an_enum_parameter_is_shown_as_it_is_typed(run, cli):
    top = "import enum\nPace = enum.Enum('Pace', {'SLOW': 'slow', 'FAST': 'flat-out'})"
    plugin("strategies/a.py", top=top, fields="pace: Pace = Pace.SLOW")
    assert run("mine:pace=Flat_Out").manifest.labels == ["mine:pace=flat-out"]
    assert "pace=slow" in cli("strategies").stdout


def test_a_list_for_a_list_parameter_is_no_sweep(run):
    file = plugin(
        "a.py",
        "assert self.order == [2, 1]\nreturn turn.best_play()",
        fields="order: list[int] = []",
    )
    assert run(f"{file}:order=[2,1]", strict=True).manifest.labels == ["mine:order=[2,1]"]


def test_a_file_enters_every_strategy_that_it_defines_or_the_one_named(run):
    file = plugin(
        "two.py",
        top="class HighFirst(Strategy):\n    def play(self, turn): return turn.best_play()",
    )
    assert run(file).manifest.labels == ["high-first", "mine"]
    assert run(f"{file}::mine").manifest.labels == ["mine"]


def test_a_users_strategy_hides_a_bundled_one_with_a_notice(run, caplog):
    plugin("strategies/random.py", "random.Random(1)\nreturn None", name="random")
    assert run("random", strict=True).rounds["opened"].sum() == 0
    assert "hides the bundled one" in caplog.text


def test_a_broken_file_is_only_a_warning_unless_the_run_needs_it(run, caplog):
    plugin("strategies/mine.py", top="import no_such_module")
    assert run("most-tiles").finished
    assert "mine.py does not import" in caplog.text
    with pytest.raises(InputError, match=r"mine.py, line 4\): ModuleNotFoundError"):
        run("mine")


def test_two_strategies_of_one_name_are_an_error_that_names_both_files(run):
    plugin("strategies/one.py")
    plugin("more/other.py", "return None")
    with pytest.raises(InputError, match=r"one\.py and .*other\.py"):
        run("mine", plugins="more")
    with pytest.raises(InputError, match=r"one\.py and .*other\.py.*label"):
        run("strategies/one.py", "more/other.py")
    assert run("strategies/one.py", "more/other.py:label=old").manifest.labels == ["mine", "old"]


def test_two_folders_may_each_have_a_sibling_module_of_one_name(run):
    for name in ("one", "two"):
        plugin(
            f"{name}/main.py",
            "import shared\nassert shared.NAME == self.name\nreturn turn.best_play()",
            name=name,
        )
        Path(name, "shared.py").write_text(f"NAME = {name!r}")
        Path(name, ".secret").write_text("hidden")
    before = list(sys.path)
    results = run("one", "two", plugins=["one", "two"], strict=True)
    assert (
        sorted(path.name for path in results.path.glob("plugins/*/*"))
        == ["main.py"] * 2 + ["shared.py"] * 2
    )
    assert (sys.path, "shared" in sys.modules) == (before, False)


@pytest.mark.usefixtures("with_a_sandbox")
def test_in_the_sandbox_a_lone_file_that_needs_another_is_told_of_plugins(run):
    Path("data.txt").write_text("1")
    with pytest.raises(InputError, match=r"needs data.txt.*--plugins"):
        run(plugin("a.py", top="os.path.exists('data.txt')"), isolation="sandbox")


def test_an_edited_file_is_loaded_anew_in_the_same_process(run):
    assert run(plugin("a.py", "return None")).rounds["opened"].sum() == 0
    assert run(plugin("a.py")).rounds["opened"].sum() > 0


def test_an_installed_strategy_appears_through_its_entry_point(cli, run, tmp_path, monkeypatch):
    plugin("site/clever_plays.py", name="clever", fields="depth: int = 2")
    info = tmp_path / "site" / "clever_plays-1.2.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: clever-plays\nVersion: 1.2\n")
    (info / "entry_points.txt").write_text("[tourney.strategies]\nclever = clever_plays:Mine\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert "clever  (clever-plays 1.2)\n    depth=2" in cli("strategies").stdout
    results = run("clever:depth=3")
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: clever-plays\nVersion: 1.3\n")
    assert (
        "needs clever-plays 1.2, and here it is 1.3"
        in cli("resume", results.path, "--games", 99).stderr
    )


def test_each_game_gets_a_fresh_object(run):
    class Counting(Strategy):
        step: int = 1

        def __init__(self, **parameters):
            super().__init__(**parameters)
            self.rounds = []

        def play(self, turn):
            self.rounds.append(turn.round)
            assert self.rounds == sorted(self.rounds)
            return turn.best_play()

    given = Counting(step=2)
    assert (run(given, Counting, strict=True).manifest.labels, given.rounds) == (
        ["counting:step=2", "counting"],
        [],
    )


@pytest.mark.parametrize(
    "init",
    [
        "def __init__(self):\n    self.double = 2 * self.k",
        "def __init__(self):\n    super().__init__()\n    self.double = 2 * self.k",
        "def __init__(self, **given):\n    super().__init__(**given)\n    self.double = 2 * self.k",
        "def __init__(self, k=1):\n    self.double = 2 * k",
    ],
)
def test_parameters_reach_a_strategy_with_its_own_init(run, init):
    file = plugin(
        "a.py", "assert self.double == 6\nreturn turn.best_play()", fields=f"k: int = 1\n{init}"
    )
    assert run(f"{file}:k=3", strict=True).finished
