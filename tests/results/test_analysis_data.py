"""Every turn, notes, joined runs, the methods paragraph and plots on a caller's axes."""

import json
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import tourney
from tests.support.plugins import RANDOM, plugin, rarely


@pytest.mark.parametrize(
    "rules",
    ["rummy-cube", "must-lay", "classic", {"opening_turn": "continues", "on_fault": "pass"}],
)
@pytest.mark.slow
def test_turns_agree_with_the_replays(run, rules):
    faulty = plugin("a.py", rarely("1 / 0").replace("0.002", "0.02"))
    results = run(faulty, "hoarder", "novice", games=12, rules=rules)
    turns = results.turns
    expected = []
    for game in range(12):
        for number, played in enumerate(results.replay(game)["rounds"]):
            sizes = list(map(len, played["racks"]))
            for count, turn in enumerate(played["turns"]):
                laid, drawn = len(turn["laid"]), len(turn["drew"])
                sizes[turn["seat"]] += drawn - laid
                pool = 106 - sum(sizes) - sum(map(len, turn["table"]))
                where = [game, number, count, turn["seat"], laid, drawn]
                expected.append(
                    [*where, turn["penalty"], bool(turn["fault"]), sizes[turn["seat"]], pool]
                )
    assert turns.drop(columns=["block", "strategy", "asked"]).to_numpy().tolist() == expected
    asked = {
        (one.game, one.turn.round, one.turn.number, one.strategy) for one in results.positions()
    }
    assert asked == set(
        turns[turns["asked"]][["game", "round", "turn", "strategy"]].itertuples(False)
    )


@pytest.mark.parametrize("isolation", ["none", "process"])
def test_notes_reach_the_table_and_the_replay(run, cli, isolation):
    body = "turn.note(size=len(turn.rack), why='<b>' * 99)\nturn.note(game=0.5)\nreturn None"
    results = run(plugin("a.py", body), "novice", games=4, isolation=isolation)
    notes = results.notes
    assert list(notes) == ["block", "game", "round", "turn", "strategy", "size", "why", "note_game"]
    both = results.turns.query("asked and strategy == 'mine'").merge(
        notes, on=["game", "round", "turn"]
    )
    assert len(both) == len(notes) > 0
    assert (both["size"] == both["rack_size"] + both["laid"] - both["drawn"]).all()
    assert set(notes["why"].str.len()) == {200}
    assert "game = 0.5" in cli("replay", results.path, "--game", 0).stdout


def test_too_many_notes_are_a_fault_that_says_so(run):
    body = "turn.number > 30 and turn.note(**dict.fromkeys('abcdefghijklmnopq'))\n" + RANDOM
    assert "at most 16 keys" in run(plugin("a.py", body), "novice", games=4).faults["error"][0]


def test_a_program_sends_a_note_with_its_play(run):
    Path("bot").mkdir()
    Path("bot/bot.toml").write_text('command = ["python3", "bot.py"]')
    answer = json.dumps({"lay": [], "note": {"depth": 3}})
    Path("bot/bot.py").write_text(
        f"import sys, json\nfor line in sys.stdin:\n"
        f"    if json.loads(line)['type'] == 'turn': print({answer!r}, flush=True)"
    )
    assert set(run("bot", "novice", games=2).notes["depth"]) == {3}


@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
def test_joined_runs_count_shared_blocks_once(run, cli, caplog):
    field = ["hoarder", "novice", "random"]
    short, long, other = (
        run(*order, players=2, games=games, seed=seed)
        for order, games, seed in [(field, 12, 0), (field, 24, 0), (field[::-1], 18, 1)]
    )
    assert tourney.load([short.path, long.path]).standings.equals(long.standings)
    assert "6 of their blocks are shared" in caplog.text
    joined = tourney.load([long.path, other.path])
    assert joined.games["game"].nunique() == joined.turns["game"].nunique() == 42
    assert joined.games.groupby("lineup")["strategy"].nunique().tolist() == [2, 2, 2]
    assert joined.replay(24)["rounds"] == other.replay(0)["rounds"]
    assert "42 games" in joined.methods
    before = (long.path / "run.json").read_bytes()
    assert cli("report", long.path, other.path, "--out", "both").exit_code == 0
    assert "42 games" in Path("both/report.html").read_text(encoding="utf-8")
    assert (long.path / "run.json").read_bytes() == before


def test_runs_of_other_rules_or_code_are_not_joined(run):
    first = run(plugin("a.py"), "novice", games=2).path
    harsher = run("a.py", "novice", games=2, rule=["penalty_tiles=9"]).path
    edited = run(plugin("a.py", "return None"), "novice", games=2).path
    with pytest.raises(tourney.InputError, match="penalty_tiles is 7 in the one and 9"):
        tourney.load([first, harsher])
    with pytest.raises(tourney.InputError, match="mine has other code"):
        tourney.load([first, edited])


def test_the_methods_name_what_it_takes_to_repeat_a_run(run):
    methods = run("hoarder", "novice", seed=4711, rule=["penalty_tiles=3"]).methods
    for fact in (tourney.__version__, "4711", "penalty_tiles", "20 games", "95%"):
        assert fact in methods


@pytest.mark.slow
def test_every_plot_can_be_drawn_on_a_callers_axes(run):
    quiet = {"rounds": 1, "workers": 0, "report": False, "progress": False}
    duel = ["hoarder", "novice"]
    plots = {
        run("hoarder:pool=[20,40]", "novice"): "standings head_to_head by_round distributions "
        "settling seats sweep",
        tourney.league("l", strategies=duel, max_games=16, **quiet): "ratings final",
        tourney.grid(
            "g", strategies=duel, vary={"players": [2, 3]}, games=6, **quiet
        ): "heat lines",
    }
    for found, names in plots.items():
        for name in names.split():
            figure = Figure()
            left, right = figure.subplots(1, 2)
            assert found.plot(name, ax=right) is figure
            assert right.has_data() or right.child_axes
            assert not left.has_data()
