"""Nobody is scored on deals that they could have seen, unless the seed is named."""

import json
import tomllib

import pytest

import tourney
from tests.support.plugins import ROOT

SMALL = {"rounds": 1, "games": 4, "workers": 0, "report": False, "progress": False}
FIELD = ["random", "novice"]
pytestmark = pytest.mark.draws_seeds


@pytest.mark.usefixtures("blank_plots")
def test_each_run_and_comparison_draws_a_seed_and_shows_it(cli):
    first, second = (tourney.run(strategies=FIELD, **SMALL) for _ in range(2))
    seed = first.manifest.config.seed
    assert seed != second.manifest.config.seed
    assert f"seed {seed}" in repr(first)
    assert tourney.run(strategies=FIELD, seed=seed, **SMALL).rounds.equals(first.rounds)
    words = ["compare", *FIELD, "--games", 2, "--workers", 0, "--no-effects", "--json"]
    assert json.loads(cli(*words).stdout)["seed"] not in (0, seed)


def test_a_grid_and_a_search_keep_the_seed_that_they_drew():
    grids = [tourney.grid(name, strategies=FIELD, vary="jokers=1", **SMALL) for name in "aab"]
    seeds = [grid.record.config.seed for grid in grids]
    assert seeds[0] == seeds[1] != seeds[2]
    searches = [
        tourney.tune("hoarder", "random", trials=2, out=out, **SMALL) for out in (None, None, "t")
    ]
    assert searches[0] == searches[1]
    assert searches[0].seed != searches[2].seed


def test_every_bundled_config_names_its_seed():
    configs = (tomllib.loads(file.read_text()) for file in ROOT.glob("configs/*.toml"))
    assert all(isinstance(config.get("seed"), int) for config in configs)
