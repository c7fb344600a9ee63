import json
import sys
from pathlib import Path

import pytest

import tourney
from tests.support import processes
from tests.support.plugins import plugin
from tourney.entrants.bot_file import BotFile
from tourney.entrants.entrant import absent_entrant
from tourney.jobs.tune.optuna_study import new_study, suggest
from tourney.jobs.tune.ranges import Range, space_of

FIELDS = "lazy: float = Field(0.5, ge=0, le=0.6)\nidle: int = Field(3, ge=0, le=9)\nfree: float = 1"
OPTIONS = {"games": 40, "rounds": 1, "workers": 0, "progress": False}
QUICK = OPTIONS | {"isolation": "none"}  # For long searches. The games are the same.


@pytest.fixture
def file():
    """Sits out a share of its games altogether."""
    body = (
        "m = vars(self).setdefault('mood', turn.rng.random())\nreturn turn.best_play() if m > "
        "self.lazy else None"
    )
    return plugin("a.py", body, top="from pydantic import Field", fields=FIELDS)


@pytest.mark.slow
def test_tuning_recovers_from_a_bad_start(file, run):
    found = tourney.tune(file, "most-tiles", trials=20, **QUICK)
    assert (found.parameters["lazy"] < 0.15, found.improved, found.gain.ci_low > 10) == (
        True,
        True,
        True,
    )
    assert sorted(path.name for path in found.path.glob("plots/*.png")) == ["idle.png", "lazy.png"]
    assert run(found.spec).manifest.entrants[0].parameters["lazy"] == str(
        found.parameters["lazy"]
    ).removesuffix(".0")


@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
def test_a_parameter_that_does_nothing_claims_no_gain(file, cli):
    words = ["--range", "idle=0:9", "--trials", 6, "--games", 20, "--rounds", 1, "--workers", 0]
    shown = cli("tune", file, "--against", "random", *words).stdout
    assert "Keep your values" in shown
    assert "idle=3" in shown


@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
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
        **QUICK,
    )
    assert (found.parameters != {"salt": 0}, found.improved) == (True, False)


@pytest.mark.parametrize("ranges", [[], ["mood=0,1"], ["mood=0,1", "book=a.txt,b.txt"]])
@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
def test_parameters_that_json_cannot_hold_are_tuned_by_their_plain_values(ranges):
    Path("a.txt").touch()
    Path("b.txt").touch()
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
def test_a_tuning_goes_on_where_it_was(file):
    options = OPTIONS | {"games": 10, "final_games": 20, "report": False}
    whole = tourney.tune(file, "random", trials=14, out="whole", **options)
    stopped = tourney.tune(file, "random", trials=5, **options).path / "trials.json"
    assert tourney.tune(file, "random", trials=14, **options).gain == whole.gain
    # A stored score is trusted, not played again.
    stored = json.loads(stopped.read_text())
    stored["scores"]['{"idle": 3, "lazy": 0.5}'] = 1e6
    stopped.write_text(json.dumps(stored))
    assert tourney.tune(file, "random", trials=3, **options).parameters == {"idle": 3, "lazy": 0.5}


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


@pytest.mark.slow
def test_a_parameter_is_tuned_to_the_best_value_for_the_pair(cli):
    # It throws away a share of its games, which depends on its style and on whom it has met.
    body = """
        hoarded = any(past.penalty for past in turn.history if past.seat != turn.seat)
        if turn.number > 6 and not hasattr(self, "keen"):
            self.keen = turn.rng.random() < [[1, 0.85, 0], [0, 0.85, 1]][hoarded][self.style]
        return turn.best_play() if getattr(self, "keen", True) else None
    """
    file = plugin("a.py", body, fields="style: int = 0")
    idler = plugin("b.py", "return None", name="idler")
    options = QUICK | {
        "ranges": ["style=0,1,2"],
        "trials": 8,
        "games": 60,
        "final_games": 80,
        "report": False,
    }
    options["rules"] = {"opening_points": 0, "rack_size": 20}
    alone = [tourney.tune(file, one, **options).parameters for one in ("most-tiles", idler)]
    both = tourney.tune(file, ["most-tiles", idler], **options)
    assert [*alone, both.parameters] == [{"style": 0}, {"style": 2}, {"style": 1}]
    assert both.against["most-tiles"].gain.mean < 0 < both.against["idler"].gain.ci_low
    mean = sum(one.score.mean for one in both.against.values()) / 2
    assert both.score.mean == pytest.approx(mean)


@pytest.mark.slow
def test_pruning_saves_games_and_can_be_taken_back(file):
    options = QUICK | {"games": 200, "trials": 10, "ranges": ["lazy=0:0.6"], "report": False}
    pruned = tourney.tune(f"{file}:lazy=0", "most-tiles", out="a", **options)
    whole = tourney.tune(f"{file}:lazy=0", "most-tiles", out="b", prune=False, **options)
    assert pruned.parameters == whole.parameters
    assert pruned.search_games < 0.6 * whole.search_games
    tourney.tune(f"{file}:lazy=0", "most-tiles", out="a", prune=False, **options)
    scores = [json.loads(Path(out, "trials.json").read_text())["scores"] for out in "ab"]
    assert scores[0] == scores[1]


@pytest.mark.parametrize(
    ("params", "written", "kind"),
    [({}, "0:0.5", float), ({"p": 0.5}, "0:1", float), ({"p": 2}, "0:9", int)],
)
def test_a_programs_range_follows_its_values(params, written, kind):
    model = BotFile(command=["x"], params=params).parameter_model(["p"])
    found = space_of(model, absent_entrant("x"), [f"p={written}"]).ranges["p"]
    assert (type(found.low), type(found.high)) == (kind, kind)


def test_a_narrow_range_keeps_its_digits():
    study = new_study(0)
    assert len({suggest(study.ask(), "p", Range(1000.0, 1000.5)) for _ in range(5)}) == 5
