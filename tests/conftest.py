import gc
import os
import signal
import sys
from functools import cache
from importlib.metadata import entry_points
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

import tourney
from tourney.children.sandbox import why_unavailable
from tourney.cli.app import app
from tourney.engine.warmup import compile_engine
from tourney.jit import CACHE_VARIABLE, cache_folder

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=200,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Ray's workers give way to all else by default, and would starve beside the other tests.
os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# A strategy and its referee wake each other at every turn. This way neither is cut short for it.
if sys.platform == "linux":
    os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
# These use signals, limits and shells, and start hundreds of children. test_portable.py stands in.
if sys.platform == "win32":
    collect_ignore = ["children", "effects", "entrants", "folders", "players", "playing", "results"]
    collect_ignore += [
        "machine",
        "tools",
        "workers",
        "jobs/league/test_class.py",
        "jobs/league/test_league.py",
    ]
    collect_ignore_glob = ["jobs/test_*.py"]


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames or item.get_closest_marker("thorough"):
            item.add_marker(pytest.mark.slow)
    # The long ones first, so that no process is left with one at the end.
    items.sort(key=lambda item: item.get_closest_marker("slow") is None)


@pytest.fixture(scope="session", autouse=True)
def _compiled():
    compile_engine()
    # As in the command: what is loaded lives to the end, and is not worth a search for garbage.
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.fixture(autouse=True)
def _without_a_spare_core(monkeypatch):
    """Other tests have the other cores, so a wait must not spin."""
    monkeypatch.setattr("tourney.children.limits.SPINS", 0)


@pytest.fixture(autouse=True)
def _without_waiting_for_the_disk(monkeypatch):
    """That is for power cuts. A process that is killed loses nothing without it."""
    monkeypatch.setattr("os.fsync", lambda file: None)


@pytest.fixture(autouse=True)
def _with_short_checks(monkeypatch):
    """`check` would otherwise play for seconds."""
    monkeypatch.setattr("tourney.tools.check.MOST_BLOCKS", 1)


@cache
def _installed_on(path, group):
    return entry_points(group=group)


@pytest.fixture(autouse=True)
def _with_one_look_at_the_packages(monkeypatch):
    """Reading every installed package's entry points is half of a small run."""
    monkeypatch.setattr(
        "tourney.entrants.catalogue.entry_points",
        lambda group: _installed_on(tuple(sys.path), group),
    )


@pytest.fixture(autouse=True)
def _with_a_known_seed(monkeypatch, request):
    """In this process the seed that is drawn is always 0, unless a test is about drawing it."""
    if not request.node.get_closest_marker("draws_seeds"):
        monkeypatch.setattr("tourney.options.new_seed", lambda: 0)


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run():
    """A small run in this process, without its report."""

    def small(*strategies, **options):
        usual = {"games": 20, "rounds": 2, "workers": 0, "report": False, "progress": False}
        return tourney.run(strategies=list(strategies), **usual | options)

    return small


@pytest.fixture
def impatient(monkeypatch):
    """Imports get no more time than moves."""
    monkeypatch.setattr("tourney.children.limits.LEAST_IMPORT_SECONDS", 0)


@pytest.fixture
def blank_plots(monkeypatch):
    """For a command whose plots nobody looks at. They are made and saved, but not drawn."""
    monkeypatch.setattr("tourney.report.canvas.settle", lambda plot: None)
    monkeypatch.setattr("tourney.report.canvas.render", lambda plot, kind: kind.encode())


@pytest.fixture
def with_a_sandbox():
    if cause := why_unavailable():
        pytest.skip(f"there is no sandbox here: {cause}")


@pytest.fixture
def cli():
    def invoke(*words):
        return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)

    return invoke


@pytest.fixture(scope="module")
def shared_ray():
    """A Ray that the caller has started, for all the tests of a module."""
    from tourney.workers.private_ray import private_ray

    # Its workers have a scratch home, and would compile the engine again there.
    with patch.dict(os.environ, {CACHE_VARIABLE: str(cache_folder().parent)}), private_ray(2):
        yield


@pytest.fixture(scope="session")
def browser():
    from tests.support.browser import chromium

    with chromium() as launched:
        yield launched
