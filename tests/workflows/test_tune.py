import json
import sys
from pathlib import Path

import pytest

import tourney
from tests.support import processes
from tests.support.plugins import plugin

FIELDS = "lazy: float = Field(0.5, ge=0, le=0.6)\nidle: int = Field(3, ge=0, le=9)\nfree: float = 1"
OPTIONS = {"games": 40, "rounds": 1, "workers": 0, "progress": False}


@pytest.fixture
def file():
    """Sits out a share of its games altogether."""
    body = (
        "m = vars(self).setdefault('mood', turn.rng.random())\nreturn turn.best_play() if m > "
        "self.lazy else None"
    )
    return plugin("a.py", body, top="from pydantic import Field", fields=FIELDS)


def test_tuning_recovers_from_a_bad_start(file, run):
    found = tourney.tune(file, "most-tiles", trials=20, **OPTIONS)
    assert (found.parameters["lazy"] < 0.15, found.improved, found.gain.ci_low > 10) == (
        True,
        True,
        True,
    )
    assert sorted(path.name for path in found.path.glob("plots/*.png")) == ["idle.png", "lazy.png"]
    assert run(found.spec).manifest.entrants[0].parameters["lazy"] == str(
        found.parameters["lazy"]
    ).removesuffix(".0")


def test_a_parameter_that_does_nothing_claims_no_gain(file, cli):
    words = ["--range", "idle=0:9", "--trials", 6, "--games", 20, "--rounds", 1, "--workers", 0]
    shown = cli("tune", file, "--against", "random", *words).stdout
    assert "No gain is shown" in shown
    assert "idle=3" in shown


def test_a_parameter_that_only_stirs_the_dice_claims_no_gain_from_its_luckiest_trial():
    body = (
        "[turn.rng.random() for _ in range(self.salt)]\nreturn turn.best_play(lambda _: 1 + "
        "turn.rng.random())"
    )
    found = tourney.tune(
        plugin("a.py", body, fields="salt: int = 0"),
        "random",
        ranges=["salt=0:30"],
        trials=15,
        **OPTIONS,
    )
    assert (found.parameters != {"salt": 0}, found.improved) == (True, False)


@pytest.mark.parametrize("ranges", [[], ["mood=0,1"], ["mood=0,1", "book=a.txt,b.txt"]])
def test_parameters_that_json_cannot_hold_are_tuned_by_their_plain_values(ranges):
    top = "import enum\nMood = enum.Enum('Mood', {'SULKY': 0, 'KEEN': 1})"
    fields = "mood: Mood = Mood.SULKY\nbook: Path = Path('a.txt')"
    file = plugin(
        "a.py",
        "return turn.best_play() if self.mood is Mood.KEEN else None",
        top=top,
        fields=fields,
    )
    found = tourney.tune(file, "most-tiles", ranges=ranges, trials=5, **OPTIONS | {"games": 8})
    assert (found.parameters["mood"], "mood=1" in found.spec) == (1, True)


def test_a_change_of_working_folder_keeps_a_search_in_one_place():
    out, elsewhere = Path("t").resolve(), Path("elsewhere").resolve()
    elsewhere.mkdir()
    file = plugin(
        "a.py",
        f"os.chdir({str(elsewhere)!r})\nreturn turn.best_play()",
        fields="idle: bool = False",
    )
    found = tourney.tune(file, "random", trials=2, out="t", **OPTIONS)
    assert (found.path, (out / "result.json").exists(), list(elsewhere.iterdir())) == (
        out,
        True,
        [],
    )


@pytest.mark.slow
def test_a_search_goes_on_where_it_was(file):
    whole = tourney.tune(file, "random", trials=14, out="whole", **OPTIONS)
    stopped = tourney.tune(file, "random", trials=5, **OPTIONS).path / "trials.json"
    assert tourney.tune(file, "random", trials=14, **OPTIONS).gain == whole.gain
    # A stored score is trusted, not played again.
    stored = json.loads(stopped.read_text())
    stored["scores"]['{"idle": 3, "lazy": 0.5}'] = 1e6
    stopped.write_text(json.dumps(stored))
    assert tourney.tune(file, "random", trials=3, **OPTIONS).parameters == {"idle": 3, "lazy": 0.5}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["random"], "no parameters to tune"),
        (["joker-saver", "--range", "release=1:2"], 'Did you mean "release_at"?'),
        (["joker-saver", "--range", "release_at=5:2"], "from a lower number to a higher"),
        (["joker-saver", "--range", "release_at=0:99"], "at most 14"),
    ],
)
def test_a_bad_range_is_explained(cli, words, message):
    done = cli("tune", *words, "--against", "random")
    assert (done.exit_code, message in done.stderr) == (2, True)


def test_a_missing_optuna_is_explained(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    done = cli("tune", "joker-saver", "--against", "random")
    assert (done.exit_code, "tune extra" in done.stderr) == (2, True)


@pytest.mark.slow
def test_a_search_against_a_bundled_folder_goes_on_in_a_new_process():
    words = ["tune", "hoarder", "--against", "champion", "--games", 2, "--final-games", 8]
    words += ["--rounds", 1, "--workers", 0, "--out", "t", "--trials", 1]
    tourney.tune(
        "hoarder",
        "champion",
        games=2,
        final_games=8,
        rounds=1,
        workers=0,
        out="t",
        trials=1,
        report=False,
    )
    done = processes.tourney(*words)
    assert done.returncode == 0, done.stderr
