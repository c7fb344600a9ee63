"""One declaration makes an option a flag, a key and a keyword."""

import inspect
import json
import re
import runpy
from functools import partial
from pathlib import Path

import pytest

import tourney
from tests.support.plugins import ROOT
from tourney import InputError, options
from tourney.folders.options import ResumeOptions, VerifyOptions
from tourney.jobs.compare.options import CompareOptions
from tourney.jobs.exploit.options import ExploitOptions
from tourney.jobs.grid.options import GridOptions
from tourney.jobs.league.options import LeagueOptions
from tourney.jobs.run.options import RunOptions
from tourney.jobs.tune.options import TuneOptions

COMMANDS = {
    "run": RunOptions,
    "compare": CompareOptions,
    "league": LeagueOptions,
    "grid": GridOptions,
    "tune": TuneOptions,
    "exploit": ExploitOptions,
    "resume": ResumeOptions,
    "verify": VerifyOptions,
}
SMALL = ["--rounds", 1, "--workers", 0]


def documented(command, flag):
    """What the command reference says of a flag, for this command."""
    text = (ROOT / "docs/commands.md").read_text("utf-8").partition(f"### `{flag}`\n")[2]
    lines = re.findall(r"(?m)^- \*\*(.*?)\*\*: (.*)", text.partition("###")[0])
    (meaning,) = (meaning for names, meaning in lines if command in names.split(", "))
    return meaning


@pytest.mark.parametrize("command", COMMANDS)
def test_each_option_is_a_flag_a_listed_keyword_and_in_the_manual_with_its_default(cli, command):
    shown = cli(command, "--help").stdout
    for name, option in options.declared(COMMANDS[command]).items():
        assert name in inspect.signature(getattr(tourney, command)).parameters
        if not option.same_as:
            flag = (option.flags or [f"--{name.replace('_', '-')}"])[0]
            assert flag in shown
            meaning = documented(command, flag)
            if option.kind is bool:
                assert f"Default: {'on' if option.default else 'off'}." in meaning, name
            elif option.default is not None:
                assert f"Default: {option.default}." in meaning, name


@pytest.mark.parametrize("name", ["commands", "api"])
def test_a_generated_reference_is_up_to_date(name):
    written = runpy.run_path(ROOT / f"docs/{name}.py")["page"]()
    assert written == (ROOT / f"docs/{name}.md").read_text("utf-8"), "Run `make docs`"


def another_value(option):
    if isinstance(option.kind, tuple):
        return next(choice for choice in option.kind if choice != option.default)
    if option.kind is bool:
        return not option.default
    return "novice" if option.kind is str else option.most or (option.default or 0) + 1


@pytest.mark.parametrize(
    ("command", "more"),
    [
        ("league", {"max_games": 8}),
        ("grid", {"games": 2, "vary": "jokers=1"}),
    ],
)
def test_a_folder_keeps_what_is_stored_and_refuses_another_value_of_what_is_fixed(command, more):
    job = partial(getattr(tourney, command), "f", workers=0, report=False, progress=False)
    job(strategies=["novice", "random"], rounds=1, move_seconds=7, **more)
    assert job().record.config.move_seconds == 7
    assert job(move_seconds=9).record.config.move_seconds == 9
    for key, option in options.declared(COMMANDS[command]).items():
        if option.fixed:
            with pytest.raises(InputError, match=f"{key}: this folder was founded with"):
                job(**{key: another_value(option)})


@pytest.mark.usefixtures("blank_plots")
def test_a_flag_switches_a_key_off(cli):
    Path("a.toml").write_text('strategies = "random"\ngames = 2\nstrict = true\nseed = 5')
    cli("run", "a.toml", "--no-strict", "--no-record-moves", "--seed", 0, "--out", "r", *SMALL)
    config = tourney.load("r").manifest.config
    assert (config.strict, config.record_moves, config.seed) == (False, False, 0)


def test_none_is_no_value_and_a_foreign_keyword_is_bad_input():
    quiet = {"rounds": 1, "workers": 0, "report": False}
    assert tourney.compare("random", "novice", field=None, games=2, **quiet).summary.games == 2
    with pytest.raises(InputError, match='no key "strategies"'):
        tourney.tune("hoarder", "random", strategies=["novice"], **quiet)


def test_a_flag_that_is_given_twice_says_which_counts(cli, caplog):
    cli("run", "-s", "random", "--games", 9, "--games", 2, "--out", "r", *SMALL)
    assert '--games is given more than once. "2" counts' in caplog.text
    assert tourney.load("r").summary.games == 2


@pytest.mark.parametrize(
    ("words", "record"),
    [
        (["run", "-s", "random", "--games", 2, "--out", "r"], "run.json"),
        (["compare", "random", "novice", "--games", 2, "--out", "r"], "run.json"),
        (["league", "r", "-s", "random", "--max-games", 8], "league.json"),
    ],
)
@pytest.mark.slow
@pytest.mark.portable
@pytest.mark.usefixtures("blank_plots")
def test_rule_sets_one_setting_on_top_of_the_preset(cli, words, record):
    cli(*words, "--rules", "classic", "--rule", "Joker-Points=50", "--rule", "jokers=1", *SMALL)
    rules = json.loads(Path("r", record).read_text("utf-8"))["rules"]
    assert (rules["joker_points"], rules["jokers"], rules["lay_all"]) == (50, 1, "off")


@pytest.mark.usefixtures("blank_plots")
def test_rule_reaches_solve_and_tune(cli):
    words = ["solve", "--rack", "r1-3", "--opening", "--json"]
    assert json.loads(cli(*words).stdout)["laid"] == []
    assert json.loads(cli(*words, "--rule", "opening_points=6").stdout)["points"] == 6
    words = ["tune", "hoarder", "--against", "random", "--trials", 1, "--games", 2, "--out", "t"]
    assert cli(*words, "--rule", "jokers=0", *SMALL).exit_code == 0
    assert "other strategies, code or settings" in cli(*words, *SMALL).stderr


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (["jokers"], '"jokers" is not KEY=VALUE'),
        (["joker=1"], 'no setting "joker". Did you mean "jokers"?'),
        (["jokers=3"], "must be at most 2"),
        (["jokers=1", "Jokers=2"], "jokers is given twice"),
    ],
)
def test_a_bad_rule_is_named(cli, rules, message):
    done = cli("run", *(word for rule in rules for word in ("--rule", rule)))
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr
