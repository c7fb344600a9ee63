"""Module paths of earlier releases. Programs and stored pickles may name them, so they still
import.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MODULES = {
    "solver.jit": "jit",
    "engine.seat": "engine.dice",
    "tabletop.settings": "tabletop.validation",
    "solver.layout": "solver.rearrangement",
    "solver.question": "solver.position",
    "solver.best": "solver.best_play",
    "engine.naming": "engine.named_plays",
    "engine.listing": "engine.legal_plays",
    "engine.kernel.guessing": "engine.kernel.hidden_tiles",
    "workflows.playing": "workflows.run_loop",
    "report.troubles": "report.alerts",
    "cli.findings": "cli.printouts",
    "store.manifest": "tournament.manifest",
    "tournament.config": "config.request",
    "tournament.config_file": "toml_file",
    "tournament.pools": "workers.dispatch",
    "tournament.ray_pool": "workers.ray_workers",
    "tournament.backlog": "workers.backlog",
    "tournament.batch": "workers.batch",
    "tournament.faults": "workers.faults",
    "tournament.interrupts": "workers.interrupts",
    "tournament.private_ray": "workers.private_ray",
    "tournament.remote": "workers.remote",
    "tournament.worker": "workers.worker",
}
# Names that changed, or that went elsewhere than the rest of their module.
NAMES = {
    **{
        f"errors.{name}": f"messages.{name}" for name in ("nearby", "notify", "printable", "quoted")
    },
    **{
        f"engine.game.{name}": f"engine.referee.{name}" for name in ("Fault", "Referee", "SlowMove")
    },
    "workflows.results.load": "workflows.loading.load",
    "workflows.results.Comparison": "workflows.comparison.Comparison",
    "workflows.results.open_results": "workflows.comparison.open_results",
    "errors.choose": "spelling.spelt_as",
    "errors.fold": "spelling.fold",
    "errors.nearest": "spelling.nearest",
    "analysis.sequential.Sequence": "analysis.sequential.ConfidenceSequence",
    "tournament.config_file.find_config": "config.request.find_config",
    "tournament.config_file.read_config": "toml_file.read_toml",
    "tournament.pools.Pool": "workers.dispatch.Workers",
    "tournament.ray_pool.RayPool": "workers.ray_workers.RayWorkers",
}


def former_names(module: str) -> Callable[[str], Any]:
    """A `__getattr__` that gives a module the names which it once had."""
    old = module.removeprefix("tourney.")

    def find(name: str) -> Any:
        home, _, now = NAMES.get(f"{old}.{name}", f"{MODULES.get(old, '')}.{name}").rpartition(".")
        if not home or name.startswith("__"):
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return getattr(import_module(f"tourney.{home}"), now)

    return find


class _Finder:
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        moved = name.startswith("tourney.") and name.removeprefix("tourney.") in MODULES
        return ModuleSpec(name, self) if moved else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = former_names(module.__name__)


sys.meta_path.append(_Finder())
