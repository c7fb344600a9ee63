"""Where the public names lay in earlier releases. Programs and stored pickles still name those."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each former module of `tourney`, and those that now hold what it held.
MOVED = {
    "engine.seat": ["engine.dice"],
    "workflows.running": ["workflows.run.run"],
    "workflows.results": [
        "workflows.run.run_results",
        "workflows.load",
        "workflows.compare.compare_results",
    ],
    "workflows.comparing": ["workflows.compare.compare"],
    "workflows.comparison": ["workflows.compare.compare_results"],
    "workflows.loading": ["workflows.load"],
    "workflows.tuning": ["workflows.tune.tune", "workflows.tune.tune_results"],
    "workflows.leagues": [],
    "workflows.leagues.call": ["workflows.league.league"],
    "workflows.leagues.results": ["workflows.league.league_results"],
}


class _FormerModules:
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        moved = name.startswith("tourney.") and name.removeprefix("tourney.") in MOVED
        return ModuleSpec(name, self, is_package=True) if moved else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for home in MOVED[module.__name__.removeprefix("tourney.")]:
            names = vars(import_module(f"tourney.{home}")).items()
            vars(module).update((name, value) for name, value in names if name[0] != "_")


sys.meta_path.append(_FormerModules())
