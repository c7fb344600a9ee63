"""Entrants that say that they do not repeat, and those whose `play` is async."""

import sys
from collections import Counter
from pathlib import Path

import pytest

import tourney
from tests.support.exports import export, moodle
from tests.support.mock_model import ENTRANT, mock_model
from tests.support.plugins import batched, plugin
from tourney.errors import InputError, RunError

QUIET = {"report": False, "progress": False}
DECLARED = "repeatable = False"
SAMPLES = "return turn.best_play(lambda tile: 1 + os.urandom(1)[0])"


@pytest.fixture(autouse=True)
def _with_short_pauses(monkeypatch):
    monkeypatch.setattr("tourney.players.calls.PAUSES", (0.001,) * 5)


@pytest.fixture
def model(monkeypatch):
    with mock_model(latency=0.005) as mock:
        monkeypatch.setenv("MODEL_URL", mock.url)
        Path("model.py").write_text(ENTRANT)
        yield mock


def own(results, label="model"):
    return results.standings.set_index("strategy").loc[label]


def test_the_answers_are_the_moves_and_only_illegal_ones_are_faults(run, model):
    model.illegal, model.errors = 0.04, 0.03
    results = run("model.py", "hoarder", games=40, report=True)
    stored = Counter(str(seen.play) for seen in results.positions("model") if seen.play)
    assert stored == model.answers
    row = own(results)
    assert (row.faults, row.retries) == (model.counts["illegal"], model.counts["errors"])
    assert row.calls == model.counts["calls"]
    assert min(row.faults, row.retries) > 0
    assert 1 < model.most_under_way <= 16
    assert "asked once" in results.methods
    assert not (results.path / ".unsaved").exists()

    calls = model.counts["calls"]
    verified = tourney.verify(results.path, progress=False)
    assert verified.agrees
    assert "stored moves" in str(verified)
    assert model.counts["calls"] == calls


@pytest.mark.parametrize("concurrency", [1, 3])
def test_no_more_calls_are_under_way_than_allowed(run, model, concurrency):
    model.latency = 0.02
    run("model.py", "novice", games=6, rounds=1, concurrency=concurrency, workers=2)
    assert model.most_under_way == concurrency


def test_a_budget_is_never_passed_and_wastes_no_call(run, model):
    stopped = run("model.py", "most-points", games=60, max_calls=300, out="r")
    assert 200 < model.counts["calls"] <= 300
    assert 0 < stopped.summary.games < 60
    assert not stopped.finished
    whole = tourney.resume("r", **QUIET)
    assert whole.finished
    assert own(whole).calls == model.counts["calls"]


def test_a_budget_of_less_than_a_game_is_kept_too(run, model):
    assert not run("model.py", "most-points", max_calls=3).summary.games
    assert model.counts["calls"] == 3


def test_a_service_that_is_down_stops_play_and_scores_nothing(run, model):
    model.errors = 1
    with pytest.raises(RunError, match=r"(?s)model failed 6 times.*503"):
        run("model.py", "most-points", out="r")
    with pytest.raises(RunError, match="model failed 6 times"):
        tourney.league("l", strategies="model.py", max_games=16, rounds=1, **QUIET)
    model.errors = 0
    assert own(tourney.resume("r", **QUIET)).faults == 0
    assert list(tourney.league("l", **QUIET).standings["status"]) == ["ranked"]


def test_a_league_spreads_its_budget_ranks_what_it_has_and_goes_on(model):
    models = ["model.py:flavour=a,label=a", "model.py:flavour=b,label=b"]
    options = {"max_calls": 1200, "rounds": 1, **QUIET}
    first = tourney.league("l", strategies=[*models, "hoarder"], max_games=512, **options)
    standings = first.standings.set_index("strategy")
    assert set(standings["status"]) == {"ranked"}
    assert standings.loc[["a", "b"], "calls"].between(800, 1200).all()
    assert model.counts["calls"] <= 2400
    assert first.boards[0].final.complete
    again = tourney.league("l", **options).standings.set_index("strategy")
    assert (again.loc[["a", "b"], "games"] > standings.loc[["a", "b"], "games"]).all()


def test_a_dry_run_gives_the_calls_to_expect(run, model):
    forecast = run("model.py", "most-points", games=100, dry_run=True)
    assert "--by skill" in str(forecast)
    calls = own(run("model.py", "most-points", games=100)).calls
    assert 0.7 * calls < forecast.calls["model"] < 1.4 * calls


@pytest.mark.parametrize("isolation", ["process", "none"])
def test_a_batch_is_not_asked_again_after_an_illegal_answer(run, isolation):
    log = Path("asked").absolute()
    body = f"""
        tiles = ["r1 r1 r1" if os.urandom(1)[0] < 20 else str(turn.best_play()) for turn in turns]
        with open({str(log)!r}, "a") as log:
            log.writelines(one + "\\n" for one in tiles)
        return [turn.lay(one) for turn, one in zip(turns, tiles)]
    """
    row = own(run(batched("bot.py", body, fields=DECLARED), "novice", isolation=isolation), "mine")
    asked = log.read_text().splitlines()
    assert (row.calls, row.faults) == (len(asked), asked.count("r1 r1 r1"))


def test_a_process_that_dies_is_not_told_the_game_again(run):
    log = Path("asked").absolute()
    body = f"""
        with open({str(log)!r}, "a") as log:
            log.write("x")
        if os.urandom(1)[0] < 10:
            os._exit(1)
        return turn.best_play()
    """
    row = own(run(plugin("bot.py", body, fields=DECLARED), "hoarder"), "mine")
    assert row.calls == len(log.read_text())
    assert row.faults == 0 < row.retries


def test_an_answer_that_is_no_play_is_a_fault(run):
    body = "return 'r5' if turn.number > 20 else turn.best_play()"
    row = own(run(plugin("bot.py", body, fields=DECLARED), "hoarder"), "mine")
    assert row.retries == 0 < row.faults


def test_a_program_says_it_in_its_bot_file():
    Path("bot").mkdir()
    Path("bot/bot.py").write_text(
        "import json, os, sys\n"
        "for line in map(json.loads, sys.stdin):\n"
        "    if line['type'] == 'turn':\n"
        "        print(json.dumps({'ask': 'best_play'}), flush=True)\n"
        "    elif line['type'] == 'answer':\n"
        "        print(json.dumps({'lay': line['laid'] * (os.urandom(1)[0] > 50)}), flush=True)\n"
    )
    Path("bot/bot.toml").write_text(f"command = [{sys.executable!r}, 'bot.py']\nrepeatable = false")
    found = tourney.league("l", strategies="bot", max_games=32, rounds=1, workers=0, **QUIET)
    assert found.standings[["status", "faults"]].to_numpy().tolist() == [["ranked", 0]]


def test_the_advice_names_the_declaration(run):
    assert "repeatable = False" in str(run(plugin("bot.py", SAMPLES), "hoarder"))


@pytest.mark.parametrize("isolation", ["process", "none", "sandbox"])
def test_an_async_strategy_that_repeats_plays_the_games_of_a_plain_one(run, request, isolation):
    if isolation == "sandbox":
        request.getfixturevalue("with_a_sandbox")
    body = "self.turns = getattr(self, 'turns', 0) + 1\n{}\nturn.note(n=self.turns)\n"
    body += "return turn.best_play(lambda tile: 1 + self.turns % 3 * turn.rng.random())"
    plain = plugin("plain/bot.py", body.format(""))
    waits = Path(
        plugin("waits/bot.py", body.format("await asyncio.sleep(0)"), top="import asyncio")
    )
    waits.write_text(waits.read_text().replace("def play", "async def play"))
    one, other = (
        run(str(bot), "hoarder", "novice", players=4, games=24, isolation=isolation)
        for bot in (plain, waits)
    )
    assert one.rounds.equals(other.rounds)
    assert one.notes.equals(other.notes)
    assert other.repeats.empty


@pytest.mark.parametrize(("clock", "status"), [(None, "out"), (30, "ranked")])
def test_a_student_may_declare_it_only_under_a_clock(clock, status):
    text = Path(plugin("bot.py", SAMPLES, fields=DECLARED)).read_text()
    work = export(moodle([("Ana", {"bot.py": text})]), "work.zip")
    options = {"max_games": 16, "rounds": 1, "isolation": "process", "workers": 0, **QUIET}
    marks = tourney.league("l", submissions=work, clock=clock, **options).marks
    assert list(marks["status"]) == [status]


def test_calls_that_block_their_loop_are_counted_and_do_not_time_each_other_out(run):
    log = Path("asked").absolute()
    body = f"""
        with open({str(log)!r}, "a") as log:
            log.write("x")
        time.sleep(0.05)
        if os.urandom(1)[0] < 4:
            os._exit(1)
        return turn.best_play()
    """
    bot = Path(plugin("bot.py", body, fields=DECLARED))
    bot.write_text(bot.read_text().replace("def play", "async def play"))
    options = {"games": 16, "rounds": 1, "move_seconds": 0.6, "rule": "opening_points=0"}
    results = run(str(bot), "most-points", max_calls=400, **options)
    assert results.summary.games
    assert len(log.read_text()) <= 400


def test_a_budget_that_would_limit_nobody_is_refused(run):
    with pytest.raises(InputError, match="repeatable = False"):
        run("hoarder", "novice", max_calls=10)


def test_a_secret_is_masked_before_a_long_note_is_cut(run, monkeypatch):
    monkeypatch.setenv("MODEL_API_KEY", key := "sk-" + "9f8e7d6c5b4a" * 4)
    body = "turn.note(prompt='x' * 180 + os.environ['MODEL_API_KEY'])\nreturn turn.best_play()"
    notes = run(plugin("bot.py", body, fields=DECLARED), "novice", games=2).notes["prompt"]
    assert len(notes) > notes.str.contains(key[:8]).sum() == 0


@pytest.mark.xdist_group("pytorch")
def test_an_exploit_gets_on_with_a_budget_smaller_than_one_update(model):
    options = {"games": 40, "final_games": 8, "rounds": 1, "borrow": "hoarder", "out": "x", **QUIET}
    with pytest.raises(RunError, match="--max-calls 50"):
        tourney.exploit("model.py", max_calls=50, **options)
    kept = {file.name for file in Path("x/.unsaved").glob("learning-0/*")}
    with pytest.raises(RunError):
        tourney.exploit("model.py", max_calls=50, **options)
    assert kept < {file.name for file in Path("x/.unsaved").glob("learning-0/*")}
