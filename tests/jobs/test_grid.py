from pathlib import Path

import pandas as pd
import pytest

import tourney
from tests.support import processes
from tests.support.plugins import plugin
from tourney import InputError

QUIET = {"workers": 0, "report": False, "progress": False}
DUEL = {"strategies": ["hoarder", "novice"], "games": 12, "rounds": 1, "seed": 3}


def stored(path):
    return {file: file.stat().st_mtime_ns for file in Path(path).glob("cells/*/results/*.parquet")}


@pytest.mark.slow
def test_each_cell_equals_its_own_run(run):
    vary = {"rules": ["must-lay", "classic"], "players": [2, 3], "hoarder.pool": [0, 60]}
    grid = tourney.grid("g", vary=vary, **DUEL, **QUIET)
    assert list(grid.standings.columns[:4]) == [*vary, "strategy"]
    assert len(grid.facts) == 8
    cell = grid.cell(rules="classic", players=3, **{"hoarder.pool": 60})
    own = run(
        "hoarder:pool=60,label=hoarder", "novice", rules="classic", players=3, games=12, rounds=1,
        seed=3,
    )  # fmt: skip
    assert cell.rounds.equals(own.rounds)
    assert cell.standings.equals(own.standings)
    assert tourney.load("g").standings.equals(grid.standings)


def test_a_new_value_plays_only_its_own_cells():
    tourney.grid("g", vary="penalty_tiles=1,4", **DUEL, **QUIET)
    before = stored("g")
    grid = tourney.grid("g", vary="penalty_tiles=1,4,7", **QUIET)
    assert before.items() < stored("g").items()
    assert grid.facts["games"].tolist() == [12] * 3
    with pytest.raises(InputError, match="seed: this folder was founded with"):
        tourney.grid("g", seed=4, **QUIET)


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        (["penalty_tile=1,2"], 'Did you mean "penalty_tiles"'),
        (["hoarder.dangr=1,2"], 'Did you mean "danger"'),
        (["players=2,5"], "at most 4"),
        (
            ["rules=classic", "holding_back=penalty,forbidden"],
            "the cell rules=classic, holding_back",
        ),
        ([{"joker_points": list(range(200)), "rack_size": list(range(3, 9))}], "1,200 cells"),
        ([], "needs something to vary"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_is_written(vary, message):
    with pytest.raises(InputError, match=message):
        tourney.grid("g", vary=vary, **DUEL, **QUIET)
    assert not Path("g").exists()


@pytest.mark.slow
def test_the_page_says_where_the_leader_changes(cli):
    words = ["-s", "joker-saver", "-s", "hoarder", "--games", 300, "--rounds", 1, "--workers", 0]
    words += ["--rule", "jokers=1", "--rule", "penalty_tiles=1"]
    done = cli("grid", "g", *words, "--vary", "hoarder.pool=0,60", "--vary", "rack_size=5,14")
    assert done.exit_code == 0
    page = Path("g/report.html").read_text()
    assert "leads in" in page


def test_a_sweep_has_a_column_and_a_plot(run):
    results = run("hoarder:pool=[0,30]", "novice", games=6)
    pools = results.standings.set_index("strategy")["pool"]
    assert (pools["hoarder:pool=30"], pd.isna(pools["novice"])) == (30, True)
    assert results.plot("sweep").axes[0].get_xlabel() == "pool"


@pytest.mark.thorough
def test_on_ray_and_after_a_kill_the_cells_are_the_same():
    words = ["grid", "g", "-s", plugin("a.py"), "-s", "hoarder", "--games", 200, "--rounds", 1]
    words += ["--seed", 0, "--vary", "penalty_tiles=1,2,3,4,5,6", "--vary", "players=2,3"]
    words += ["--workers"]
    with processes.started(*words, 0) as command:
        processes.wait_for(lambda: len(stored("g")) > 2)
        command.process.kill()
    assert not tourney.load("g").finished
    assert processes.tourney(*words, 2).returncode == 0
    vary = {"penalty_tiles": range(1, 7), "players": [2, 3]}
    whole = tourney.grid(
        "w", strategies=["a.py", "hoarder"], vary=vary, games=200, rounds=1, **QUIET
    )
    assert tourney.load("g").standings.equals(whole.standings)
