"""Programs that import a public name from where it lay in an earlier release."""

from importlib import import_module

import pytest

import tourney


@pytest.mark.parametrize(
    "old",
    [
        "running.run", "running.resume", "results.Results", "results.load", "loading.load",
        "comparing.compare", "tuning.tune", "leagues.call.league", "leagues.results.League",
    ],
)  # fmt: skip
def test_an_earlier_home_gives_the_same_thing(old):
    module, name = old.rsplit(".", 1)
    assert getattr(import_module(f"tourney.workflows.{module}"), name) is getattr(tourney, name)
