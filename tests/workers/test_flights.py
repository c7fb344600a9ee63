"""Strategies with `play_many`, in users' files and bundled."""

from pathlib import Path

import numpy as np
import pytest

import tourney
from tests.support import processes
from tests.support.digests import digest
from tests.support.plugins import RANDOM, batched, plugin
from tests.support.sandbox import ISOLATIONS
from tourney import RunError, rl
from tourney.workers.flights import Flights

GREEDY = "return turns.best_plays(np.ones((len(turns), 53)))"
# As a model's arithmetic may, its plays depend on what else is in the batch.
SWAYED = """
weights = 1 + (np.arange(53) + turns.observations.sum()) % 7
return turns.best_plays(np.tile(weights, (len(turns), 1)))
"""
RARE = "(turn.number == 4 and len(turn.rack) % 3 == 0)"


def singly(expression):
    return f"return [{expression} for turn in turns]"


@pytest.mark.parametrize("isolation", ISOLATIONS)
def test_a_greedy_file_plays_the_games_of_most_tiles_and_is_asked_for_many(run, isolation):
    file = batched("a.py", f"turns[0].note(asked=len(turns))\n{GREEDY}")
    mine = run(file, "hoarder", "novice", games=120, players=2, isolation=isolation)
    assert digest(mine) == digest(run("most-tiles", "hoarder", "novice", games=120, players=2))
    assert mine.notes["asked"].max() > 8
    assert tourney.verify(mine.path, progress=False).agrees


@pytest.mark.parametrize("rules", ["rummy-cube", "classic", "must-lay", {"joker_points": 0}])
def test_the_bundled_ones_play_as_they_do_turn_by_turn(run, monkeypatch, rules):
    field = ["most-tiles", "most-points", "hoarder:pool=20", "joker-saver:open_with=true"]
    flown = run(*field, "joker-saver", games=120, players=3, rules=rules)
    monkeypatch.setattr(Flights, "is_free", lambda *_: False)
    assert digest(flown) == digest(run(*field, "joker-saver", games=120, players=3, rules=rules))


@pytest.mark.parametrize("isolation", ISOLATIONS)
def test_a_plain_strategy_at_its_table_keeps_its_memory_and_generators(run, isolation):
    body = "self.seen += 1\nreturn turn.best_play(lambda tile: self.seen % 3 + turn.rng.random()"
    body += ")" if isolation == "none" else " + random.random())"
    fields = (
        "def __init__(self):\n    self.seen = 0\ndef round_over(self, result):\n    self.seen += 1"
    )
    plain = plugin("b.py", body, name="plain", fields=fields)
    beside = run(plain, batched("a.py", GREEDY), isolation=isolation)
    assert digest(beside) == digest(run(plain, "most-tiles", isolation=isolation))


@pytest.mark.parametrize("isolation", ISOLATIONS)
def test_each_game_keeps_its_own_rng(run, isolation):
    file = batched("a.py", singly(RANDOM.removeprefix("return ")))
    flown = run(file, "hoarder", games=60, players=3, isolation=isolation)
    assert digest(flown) == digest(run(plugin("b.py"), "hoarder", games=60, players=3))


@pytest.mark.parametrize("isolation", ["none", "process"])
@pytest.mark.parametrize("mishap", ["1 / 0", "'r1'", "turn.best_play(lambda tile: float('nan'))"])
def test_only_the_turns_that_go_wrong_are_forfeited(run, isolation, mishap):
    choice = f"{mishap} if {RARE} else turn.best_play()"
    flown = run(batched("a.py", singly(choice)), "hoarder", games=60, isolation=isolation)
    plain = run(plugin("b.py", f"return {choice}"), "hoarder", games=60, isolation=isolation)
    assert flown.rounds["faults"].sum() > 0
    assert digest(flown) == digest(plain)
    columns = ["game", "round", "turn", "error", "position"]
    assert flown.faults[columns].equals(plain.faults[columns])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return [None] * (len(turns) + 1)", r"was given \d+ turns, and returned \d+ plays"),
        ("pass", "must return a Play or None for each turn, not NoneType"),
        ("return turns.best_plays(turns.observations)", r"must have the shape \(\d+, 53\)"),
        ("return turns.best_plays(np.full((len(turns), 53), np.nan))", "nan"),
        ("return np.zeros(len(turns), int)", "Play"),
    ],
)
def test_a_wrong_length_or_shape_or_a_nan_is_a_clear_fault(run, body, cause):
    with pytest.raises(RunError, match=f"(?s)mine is broken.*{cause}"):
        run(batched("a.py", body), "random", games=40)


def test_a_death_costs_only_its_own_turn_and_the_rng_goes_on(run):
    choice = "os._exit(3) if turn.number == 12 else "
    choice += "turn.note(draw=turn.rng.random()) or turn.best_play()"
    flown = run(batched("a.py", singly(choice)), "hoarder", games=4)
    assert flown.standings["deaths"].sum() > flown.rounds["faults"].sum() > 0
    assert not flown.notes.duplicated(["game", "draw"]).any()
    assert digest(flown) == digest(run(plugin("b.py", f"return {choice}"), "hoarder", games=4))


def test_a_call_that_hangs_is_stopped(run):
    with pytest.raises(RunError, match=r"mine took more than 0\.3 s"):
        run(batched("a.py", "time.sleep(99)"), "random", move_seconds=0.3)


def test_on_the_clock_it_is_asked_turn_by_turn(run):
    file = batched("a.py", f"assert len(turns) == 1 and turns[0].time_left\n{GREEDY}")
    assert digest(run(file, "random", clock=60)) == digest(run("most-tiles", "random"))


def test_memory_between_games_is_noticed(run):
    file = batched(
        "a.py",
        "CALLS.append(0)\nreturn turns.from_menu([3 - len(CALLS) % 7 // 3] * len(turns))",
        top="CALLS = []",
    )
    assert run(file, "random").repeats["strategy"].tolist() == ["mine"]


def test_a_copy_in_which_only_play_was_edited_is_not_trusted(run, cli):
    file = plugin(
        "a.py",
        "return None",
        top="import numpy as np",
        fields=f"def play_many(self, turns):\n    {GREEDY}",
    )
    assert "play and play_many, they must agree" in str(run(file, "random"))
    assert "also has a play(), the two must agree" in " ".join(cli("check", file).stdout.split())


def test_a_subclass_with_its_own_play_is_asked_through_that(run):
    class Mute(tourney.bundled("hoarder")):
        def play(self, turn):
            return None

    assert run(Mute(), "random").rounds.query("strategy != 'random'")["opened"].sum() == 0


def test_no_call_and_in_the_sandbox_no_process_meets_a_deal_from_two_seats(run, with_a_sandbox):
    body = "for turn in turns:\n    turn.note(pid=os.getpid(), seat=turn.seat)\n" + GREEDY
    notes = run(batched("a.py", body), "random", games=80, isolation="sandbox").notes
    assert notes.groupby(["pid", "block"])["seat"].nunique().max() == 1


def test_effects_notes_logs_and_replays_work(cli):
    body = "print('thinking')\nturns[0].note(first=True)\nreturn turns.from_menu([1] * len(turns))"
    quiet = {"workers": 0, "report": False, "progress": False}
    found = tourney.compare(
        batched("a.py", body), "most-points", games=16, rounds=1, out="c", **quiet
    )
    assert found.effects["effect"].sum() == pytest.approx(found.difference)
    assert "thinking" in Path("c/logs/mine.log").read_text()
    assert cli("replay", "c", "--game", 3, "--rerun").exit_code == 0


@pytest.mark.slow
def test_batches_are_the_same_on_workers_in_a_longer_run_and_after_kill_9(run):
    top = f"HERE = Path({str(Path.cwd())!r})"
    stall = "if len(turns) > 40 and (HERE / 'hold').exists():\n"
    stall += "    (HERE / 'held').touch(); time.sleep(99)"
    file = batched("a.py", stall + SWAYED, top=top)
    whole = digest(run(file, "random", games=300, rounds=1))
    short = run(file, "random", games=22, rounds=1)
    assert digest(tourney.resume(short.path, games=300, workers=0, report=False)) == whole
    Path("hold").touch()
    words = ["-s", file, "-s", "random", "--games", 300, "--rounds", 1, "--seed", 0, "--out", "r"]
    with processes.started("run", *words, "--workers", 0):
        processes.wait_for(Path("held").exists)
    Path("hold").unlink()
    assert digest(tourney.resume("r", workers=2, report=False)) == whole


@pytest.mark.parametrize("rules", ["classic", "must-lay", {"opening_turn": "continues"}])
@pytest.mark.parametrize("strategy", [None, "hoarder"])
def test_arrays_are_the_stored_positions(run, rules, strategy):
    faulty = plugin("a.py", f"return 1 / 0 if {RARE} else turn.best_play()")
    results = run("hoarder", "novice", faulty, games=12, players=2, rules=rules, isolation="none")
    arrays, seen = results.arrays(strategy), list(results.positions(strategy))
    laid = [[min(tile.code, 52) for tile in one.play.laid] if one.play else [] for one in seen]
    assert np.array_equal(arrays.observations, [rl.observe(one.turn) for one in seen])
    assert np.array_equal(
        arrays.laid, [np.bincount(np.array(one, int), minlength=53) for one in laid]
    )
    assert arrays["round_score"].tolist() == [one.round_score for one in seen]
    assert arrays["block"].tolist() == [one.block for one in seen]


@pytest.mark.parametrize("holder", ["self", "type(self)"])
def test_a_memory_that_games_share_is_caught(run, cli, holder):
    body = f"""
        plays = []
        for turn in turns:
            {holder}.waited = 0 if turn.opening else {holder}.waited + 1
            lays = turn.opening or not turn.pool_size or {holder}.waited > 20
            plays.append(turn.winning_play() or (turn.best_play() if lays else None))
        return plays
    """
    file = batched("a.py", body, fields="waited = 0")
    assert not run(file, "most-points").repeats.empty
    checked = cli("check", file)
    assert (checked.exit_code, "memory across games" in checked.stdout) == (1, True)


def test_last_digits_that_depend_on_the_batch_are_no_memory(run):
    body = (
        "return turns.best_plays(turns.points // 5 + 1e-3 * np.sin(np.arange(53) * len(turns)) + 1)"
    )
    assert run(batched("a.py", body), "most-points").repeats.empty
