"""A stop after any one write, and folders that a later release has outgrown."""

import json
import shutil
from itertools import count
from pathlib import Path

import pyarrow as pa
import pytest

import tourney
from tests.support.plugins import DATA
from tourney import Rules
from tourney.entrants.entrant import Entrant, Source
from tourney.jobs.league.record import LeagueRecord
from tourney.players import hosted
from tourney.store import part
from tourney.tournament.manifest import Manifest
from tourney.workers import recording

QUIET = {"workers": 0, "report": False, "progress": False}
SMALL = {"rounds": 1, "seed": 1, **QUIET}


def run(path):
    if Path(path, "run.json").exists():
        return tourney.resume(path, **QUIET).rounds.to_dict()
    return tourney.run(strategies=["random", "novice"], games=4, out=path, **SMALL).rounds.to_dict()


def league(path):
    found = tourney.league(path, strategies="novice", panel="random", max_games=4, **SMALL)
    return found.standings.to_dict()


def tune(path):
    return tourney.tune("hoarder", "random", trials=2, games=4, out=path, **SMALL).score


def grid(path):
    found = tourney.grid(path, strategies=["random", "novice"], vary="jokers=1,2", games=2, **SMALL)
    return found.standings.to_dict()


class Killed(BaseException):
    pass


@pytest.mark.parametrize("job", [run, league, tune, pytest.param(grid, marks=pytest.mark.thorough)])
@pytest.mark.slow
@pytest.mark.portable
def test_after_a_stop_at_any_write_the_same_command_ends_with_the_same_results(job, monkeypatch):
    whole = job("whole")

    def dying(write):
        def counted(file, *arguments, **more):
            if file.absolute().is_relative_to(path) and next(writes) >= allowed:
                raise Killed  # So does every later write, since the process would be gone.
            return write(file, *arguments, **more)

        return counted

    for allowed in count():
        path = Path(f"after-{allowed}").absolute()
        writes = count()
        with monkeypatch.context() as patched:
            for name in ("replace", "write_bytes", "touch", "unlink"):
                patched.setattr(Path, name, dying(getattr(Path, name)))
            try:
                job(path)
                break
            except Killed:
                pass
        assert job(path) == whole, allowed
        assert not list(path.rglob("*.unfinished"))
    assert allowed > 8


@pytest.fixture
def grown(monkeypatch):
    """A later release, with one more column, rule setting and field of a source."""
    schema = part.SCHEMAS["results"].append(pa.field("sighs", pa.int32()))
    monkeypatch.setitem(part.SCHEMAS, "results", schema)
    monkeypatch.setitem(part.EMPTY, "results", schema.empty_table())
    monkeypatch.setitem(part.DEFAULTS, "sighs", -1)
    usual = recording._results
    monkeypatch.setattr(
        recording, "_results", lambda *given: usual(*given) | {"sighs": usual(*given)["seat"]}
    )
    fields = {Rules: "rack_size", Source: "version"}
    for model, like in fields.items():
        monkeypatch.setitem(model.__pydantic_fields__, "novelty", model.model_fields[like])
    models = (Rules, Source, Entrant, Manifest, LeagueRecord)
    for model in models:
        model.model_rebuild(force=True)
    assert "novelty" in Rules().model_dump()
    yield
    monkeypatch.undo()
    hosted._pickled.cache_clear()  # It would take rules with the setting for those without.
    for model in models:
        model.model_rebuild(force=True)


@pytest.mark.usefixtures("grown")
class TestInALaterRelease:
    @pytest.mark.parametrize("name", ["format-1", "format-2"])
    def test_a_run_opens_and_goes_on(self, name):
        before = tourney.load(shutil.copytree(DATA / name, Path("old"))).rounds
        after = tourney.resume("old", games=24, **QUIET).rounds
        assert set(before["sighs"]) == {-1}
        assert after[: len(before)].equals(before)
        assert len(after) > len(before)
        assert not Path("old/set-aside").exists()

    @pytest.mark.slow
    @pytest.mark.portable
    def test_a_comparison_from_windows_opens_with_its_notes_and_effects_and_goes_on(self):
        before = tourney.load(shutil.copytree(DATA / "format-3-comparison", Path("old")))
        assert (len(before.notes) > 0, len(before.effects) > 0) == (True, True)
        rounds = before.rounds
        after = tourney.resume("old", games=16, **QUIET).rounds
        fresh = tourney.compare(
            *Path("old/plugins").glob("*/mine.py"), "novice", games=16, rounds=1, **QUIET
        )
        assert after[: len(rounds)].equals(rounds)
        assert after["score"].equals(fresh.rounds["score"])

    def test_a_grid_opens_and_goes_on(self):
        before = tourney.load(shutil.copytree(DATA / "format-3-grid", Path("old"))).standings
        after = tourney.grid("old", vary={"players": [2, 3, 4]}, **QUIET).standings
        assert (len(before), len(after)) == (4, 6)
        assert after[:4].equals(before)

    @pytest.mark.parametrize("name", ["format-2-league", "format-3-league"])
    def test_a_league_opens_and_goes_on(self, name):
        before = tourney.load(shutil.copytree(DATA / name, Path("old"))).standings
        after = tourney.league("old", strategies="novice", max_games=16, **QUIET).standings
        assert (before["games"].tolist(), after["games"].tolist()) == ([8, 8], [16, 16])
        assert not list(Path("old").rglob("set-aside"))

    @pytest.mark.parametrize(
        ("name", "options"),
        [
            ("format-1-tuning", {}),
            ("format-3-tuning", {}),
            (
                "format-2-tuning",
                {"by": "wins", "rules": "classic", "rule": "opening_turn=continues"},
            ),
        ],
    )
    def test_a_tuning_goes_on(self, name, options):
        trials = shutil.copytree(DATA / name, Path("old")) / "trials.json"
        before = json.loads(trials.read_text())
        options = {"trials": 5, "games": 8, "rounds": 1, "out": "old", **options, **QUIET}
        tourney.tune("joker-saver", "most-points", **options)
        after = json.loads(trials.read_text())
        assert after["config"]["seed"] == 0
        assert after["scores"].items() > before["scores"].items()


def test_a_later_rule_setting_makes_another_search_only_when_it_is_used(grown):
    paths = [
        tourney.tune("hoarder", "random", trials=1, games=2, rules=rules, **SMALL).path
        for rules in ({}, {"novelty": 14}, {"novelty": 5})
    ]
    assert paths[0] == paths[1] != paths[2]
