import json
import os
import resource
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import tourney
from tests.support import processes
from tests.support.plugins import DATA, plugin
from tourney import InputError, RunError
from tourney.jobs.league.planner import LeaguePlanner
from tourney.store.output_folder import locked

FOUNDING = {
    "panel": ["most-points", "hoarder"],
    "rounds": 1,
    "seed": 1,
    "max_games": 256,
    "final": 3,
}
FIELD = ["hoarder", "most-tiles", "novice", "random"]
WORDS = [
    *("--panel", "most-points", "--panel", "hoarder", "--rounds", 1, "--seed", 1),
    *("--max-games", 256, "--final", 3),
]


def league(path="league", *strategies, **options):
    usual = {"workers": 0, "report": False, "progress": False} | (
        {} if Path(path).exists() else FOUNDING
    )
    return tourney.league(path, strategies=list(strategies), **usual | options)


def same_tables(one, other):
    for name in ("standings", "matches", "equilibrium"):
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name))


def stored(path):
    return {
        file: file.stat().st_mtime_ns for file in Path(path).glob("matches/*/results/*.parquet")
    }


@pytest.mark.slow
def test_a_rating_is_the_mean_against_the_panel_and_games_go_where_the_order_is_open():
    found = league("league", *FIELD, "most-tiles:label=twin")
    standings = found.standings.set_index("strategy")
    assert list(standings.index[[0, -1]]) == ["hoarder", "novice"]
    assert standings.loc[
        ["hoarder", "novice"], ["rank_best", "rank_worst"]
    ].to_numpy().tolist() == [[1, 1], [5, 5]]
    assert standings["games"]["novice"] < standings["games"]["random"] == 256
    rated = standings.drop(columns="calls")  # Only one of the twins may be in the final.
    assert rated.loc["twin"].equals(rated.loc["most-tiles"])
    means = [
        found.match("novice", other).games.query("strategy == 'novice'")["score"].mean()
        for other in FOUNDING["panel"]
    ]
    assert standings["rating"]["novice"] == pytest.approx(sum(means) / 2)
    assert found.equilibrium.set_index("strategy")["weight"]["hoarder"] == 1
    same_tables(found, tourney.load("league"))


def test_each_table_size_has_a_leaderboard_and_wins_are_shares():
    found = league("league", "hoarder", "novice", players=[2, 4], by="wins", max_games=64, final=2)
    assert found.standings[["strategy", "players"]].to_numpy().tolist() == [
        ["hoarder", 2],
        ["novice", 2],
        ["hoarder", 4],
        ["novice", 4],
    ]
    assert found.standings["rating"].between(0, 1).all()
    assert len(found.matches.query("players == 4 and final")) == 2


@pytest.mark.slow
def test_adding_entrants_plays_only_their_matches_and_moves_no_rating():
    before, files = league("league", *FIELD, final=0).standings, stored("league")
    after = league(
        "league", plugin("a.py", "return None", name="a"), plugin("b.py", "return None", name="b")
    )
    assert files.items() < stored("league").items()
    kept = after.standings.set_index("strategy").loc[before["strategy"]]
    assert kept["rating"].tolist() == before["rating"].tolist()
    assert set(after.standings["strategy"][-2:]) == {"a", "b"}


def test_an_unchanged_strategy_does_nothing_and_an_edited_one_is_a_new_version():
    league("league", plugin("a.py"), final=0)
    files = stored("league")
    assert (len(league("league", "a.py").standings), stored("league")) == (1, files)
    league("league", plugin("a.py", "return None"))
    Path("a.py").unlink()
    assert league(max_games=512).standings["strategy"].tolist() == ["mine", "mine@2"]
    assert league(drop="mine").standings["strategy"].tolist() == ["mine@2"]
    assert league("league", plugin("a.py")).standings["strategy"].tolist() == ["mine", "mine@2"]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"rules": "classic"}, "rules: this folder was founded with rummy-cube"),
        ({"rounds": 2}, "rounds: this folder was founded with rounds = 1"),
        ({"seed": 2}, "seed: this folder"),
        ({"panel": ["random"]}, "panel: this folder was founded with most-points, hoarder"),
        ({"drop": ["novic"]}, 'Did you mean "novice"'),
        ({"strategies": ["nobody"]}, 'no strategy "nobody"'),
        ({"games": 5}, 'no key "games"'),
        ({"rule": "jokers=1"}, "rules: this folder was founded with rummy-cube"),
    ],
)
def test_a_conflicting_option_is_refused_and_changes_nothing(option, message):
    league("league", "novice", max_games=4)
    before = Path("league/league.json").read_text()
    with pytest.raises(InputError, match=message):
        tourney.league("league", **option)
    assert Path("league/league.json").read_text() == before
    assert league(**FOUNDING | {"max_games": 4, "seed": "random"}).finished


@pytest.mark.draws_seeds
def test_the_seed_is_random_by_default_and_a_config_file_founds_a_league():
    Path("a.toml").write_text(
        'strategies = ["novice"]\nMax Games = 8\nplayers = [2]\nrounds = 1\nworkers = 0'
    )
    one, other = (
        tourney.league(name, config="a.toml", report=False, progress=False) for name in "ab"
    )
    assert one.record.config.seed != other.record.config.seed
    assert [opponent.label for opponent in one.record.panel] == [
        "most-points",
        "joker-saver",
        "one-at-a-time",
        "hoarder",
    ]


@pytest.mark.slow
def test_short_sittings_and_damage_end_with_the_same_tables():
    whole = league("whole", *FIELD)
    assert not league("league", *FIELD, minutes=1e-4).finished
    same_tables(league(), whole)
    (victim := min(stored("league"))).write_bytes(b"damaged")
    assert not tourney.load("league").finished
    same_tables(league(), whole)
    assert (victim.parents[1] / "set-aside/results" / victim.name).read_bytes() == b"damaged"


@pytest.mark.slow
def test_a_slow_entrant_does_not_keep_the_others_from_their_games(monkeypatch):
    """Each of its batches is said to have taken an hour, so it must then go to the back."""
    take = LeaguePlanner.take
    order = []

    def watched(planner, stage, batch):
        order.append(label := stage.assignment.manifest.labels[0])
        take(planner, stage, replace(batch, seconds=3600 if label == "random" else 0))

    monkeypatch.setattr(LeaguePlanner, "take", watched)
    league("league", "random", "novice", "late-opener", final=0)
    assert order[0] == "random"
    assert set(order[1 : order.index("random", 1)]) == {"novice", "late-opener"}


@pytest.mark.slow
def test_an_entrant_meets_the_whole_panel_before_it_gives_up_its_process(monkeypatch):
    monkeypatch.setattr("tourney.workers.blocks.FEW_CHILDREN", 4)
    files = [plugin(f"{name}.py", name=name, top="print('started')") for name in "abcdefgh"]
    panel = ["most-points", "most-tiles", "hoarder", "novice", "random"]
    league("league", *files, panel=panel, max_games=10, final=0)
    starts = [log.read_text().count("started") for log in Path("league/logs").glob("?.log")]
    assert len(starts) == len(files)
    assert len(files) <= sum(starts) <= 3 * len(files)  # One for each match would be five times.


def test_a_second_writer_a_run_folder_and_a_broken_panel_are_refused(run):
    with (
        locked(league("league", "novice", max_games=4).path),
        pytest.raises(InputError, match="in use"),
    ):
        league()
    with pytest.raises(InputError, match="holds the results of `tourney run`"):
        league(run("random").path, "novice")
    with pytest.raises(RunError, match="the panel cannot play"):
        league("other", "novice", panel=[plugin("a.py", "1 / 0")])


@pytest.mark.slow
def test_the_command_prints_json_and_replays_any_game_of_any_match(cli):
    answer = json.loads(
        cli("league", "l", "-s", "novice", "-s", "random", *WORDS, "--workers", 0, "--json").stdout
    )
    assert answer["finals"] == [
        {"players": 2, "finalists": ["random", "novice"], "unbeaten": ["random"], "cycles": []}
    ]
    assert pd.read_csv("l/standings.csv")["rating"].tolist() == pytest.approx(
        [row["rating"] for row in answer["standings"]]
    )
    for match in answer["matches"]:
        words = [
            "replay",
            "l",
            "-s",
            match["strategy"],
            "--opponent",
            match["opponent"],
            "--game",
            3,
            "--json",
        ]
        game = json.loads(cli(*words).stdout)
        assert (game["game"], game["seats"]) == (3, [match["opponent"], match["strategy"]])
        assert game == json.loads(cli(*words, "--rerun").stdout)
    assert "name the match" in cli("replay", "l", "--game", 0).stderr


def test_a_stored_league_of_format_2_opens_and_goes_on():
    path = shutil.copytree(DATA / "format-2-league", Path("league"))
    assert tourney.load(path).standings["rating"].tolist() == pytest.approx(
        pd.read_csv(path / "standings.csv")["rating"].tolist()
    )
    assert league(max_games=16).standings["games"].tolist() == [16, 16]


HELPED = "return turn.best_play(lambda tile: helper.WEIGHT + tile.points)"
BROKEN = {
    "syntax": ({"top": "def oops(:"}, "(bot.py, line 4): SyntaxError"),
    "import-loop": ({"top": "while True: pass"}, "(bot.py, line 4): it was still running"),
    "import-exit": ({"top": "os._exit(3)"}, "ended its process"),
    "init-loop": (
        {"fields": "def __init__(self):\n    while True: pass"},
        "cannot be built (bot.py, line",
    ),
    "raises": ({"body": "return best_play()"}, "NameError"),
    "hangs": ({"body": "while True: pass"}, "over one move (bot.py, line"),
    "forgets": (
        {"body": "return random.Random().choice([turn.best_play(), None])"},
        "does not repeat",
    ),
    "kills": ({"body": "os._exit(1)"}, "its process exited with status 1"),
}


@pytest.mark.slow
@pytest.mark.usefixtures("impatient", "blank_plots")
@pytest.mark.parametrize("workers", [0, pytest.param(2, marks=pytest.mark.thorough)])
def test_a_class_with_every_kind_of_broken_gets_a_full_leaderboard_from_one_command(cli, workers):
    mark = Path("imported-by").resolve()
    for number in range(4):
        top = (
            f"import helper\nprint(os.getpid(), file=open({str(mark)!r}, 'a'))"
            if number % 2
            else ""
        )
        plugin(
            f"class/s{number}/bot.py",
            f"import helper\nassert helper.WEIGHT == {number + 1}\n{HELPED}",
            top=top,
        )
        Path(f"class/s{number}/helper.py").write_text(f"WEIGHT = {number + 1}")
    for name, (source, _) in BROKEN.items():
        plugin(f"class/{name}/bot.py", **source)
    words = [*WORDS, "--max-games", 64, "--workers", workers, "--move-seconds", 1]
    done = cli("league", "l", "-s", "class/*/bot.py", *words)
    assert done.exit_code == 0, done.output
    standings = tourney.load("l").standings.set_index("strategy")
    assert sorted(standings.index[standings["status"] == "ranked"]) == ["s0", "s1", "s2", "s3"]
    assert standings["faults"].sum() == 0
    for name, (_, reason) in BROKEN.items():
        assert (standings["status"][name], reason in standings["reason"][name]) == ("out", True), (
            standings["reason"][name]
        )
    assert str(os.getpid()) not in mark.read_text().split()


@pytest.mark.slow
def test_without_ray_a_hang_is_found_too_and_a_mended_entrant_takes_its_place():
    files = [
        plugin("hangs.py", "while True: pass"),
        plugin("late.py", top="import nothing", name="late"),
    ]
    standings = league("league", *files, "novice", move_seconds=1, max_games=8).standings
    assert standings["status"].tolist() == ["ranked", "out", "out"]
    assert "(hangs.py, line" in standings["reason"][1]
    standings = league("league", plugin("late.py", name="late"), move_seconds=1).standings
    assert standings.set_index("strategy")["status"].to_dict() == {
        "late": "ranked",
        "novice": "ranked",
        "mine": "out",
    }


@pytest.mark.thorough
def test_the_tables_are_the_same_on_ray_and_after_kills_and_a_full_disk():
    entrants = [word for name in FIELD for word in ("-s", name)]
    words = ["league", "l", *entrants, *WORDS, "--max-games", 1024, "--workers"]
    full = processes.tourney(
        *words, 0, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6_000, 6_000))
    )
    assert (full.returncode, "cannot write" in full.stderr, "Traceback" in full.stderr) == (
        1,
        True,
        False,
    )
    for more in (1, 5, 7):
        enough = len(stored("l")) + more
        with processes.started(*words, 0) as command:
            processes.wait_for(
                lambda enough=enough: (
                    len(stored("l")) >= enough or command.process.poll() is not None
                )
            )
            command.process.kill()
    assert not tourney.load("l").finished
    assert processes.tourney(*words, 2).returncode == 0
    same_tables(tourney.load("l"), league("whole", *FIELD, max_games=1024))


def test_a_name_that_could_be_two_entrants_is_refused():
    league("league", "novice:label=Sam", "random:label=sam", max_games=4)
    with pytest.raises(InputError, match='"SAM" could be "Sam" or "sam"'):
        league(drop="SAM")
    assert league(drop="sam").standings["strategy"].tolist() == ["Sam"]


@pytest.mark.parametrize("pattern", ["class/*/bot.py", "class/*/*.py"])
def test_too_many_entrants_are_refused_before_any_is_imported(pattern):
    mark = Path("imported").resolve()
    for number in range(1001):
        plugin(f"class/{number}/bot.py", top=f"Path({str(mark)!r}).touch()")
    with pytest.raises(InputError, match="at most 1,000 entrants"):
        league("league", pattern)
    assert not mark.exists()


OWN_OBJECT = """
import sys, tourney
class Own(tourney.Strategy):
    bias: float = 1
    spare: int = 0
    def play(self, turn):
        return turn.best_play(lambda tile: self.bias + (tile.colour in {"red", "blue", "black"}))
for bias in (1, 1, 2):
    found = tourney.league("l", strategies=Own(bias=bias, spare=1), max_games=8, rounds=1, final=0,
                           workers=0, report=False, progress=False)
print(*sorted(found.standings["strategy"]))
"""


@pytest.mark.slow
def test_an_unchanged_object_enters_once_in_any_session():
    def labels(source):
        return subprocess.check_output([sys.executable, "-c", source], text=True).split()

    both = ["own:bias=1,spare=1", "own:bias=2,spare=1"]
    assert labels(OWN_OBJECT) == labels(f"\n\n{OWN_OBJECT}") == both
    assert "own:bias=1,spare=1@2" in labels(OWN_OBJECT.replace("black", "orange"))


@pytest.mark.parametrize("harm", [Path.unlink, lambda file: file.write_text('{"format_v')])
@pytest.mark.slow
def test_a_damaged_record_costs_no_match(harm, caplog):
    whole = league("league", "novice", "random", max_games=16)
    files = stored("league")
    harm(Path("league/league.json"))
    same_tables(tourney.load("league"), whole)
    assert "spare copy" in caplog.text
    same_tables(league(), whole)
    assert stored("league") == files
    assert json.loads(Path("league/league.json").read_text())["id"] == whole.record.id


def test_a_league_with_hardly_any_games_says_so():
    assert "Too few games: nobody" in repr(league("league", "hoarder", "most-tiles", minutes=0))
    assert "Too few games to tell" in repr(league(max_games=4))
