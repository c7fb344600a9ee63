"""The isolation and the limits that users' code runs under, and starting a child under them."""

import pickle
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tourney.children.environment import HASH_SEED, environment, import_path
from tourney.children.landlock import working_abi
from tourney.children.launch import Launch
from tourney.children.sandbox import Sandbox, installed_software, require_sandbox, rustup_home
from tourney.options import MOVE_SECONDS

if TYPE_CHECKING:
    from tourney.children.python import Link

Isolation = Literal["none", "process", "sandbox"]
LEAST_IMPORT_SECONDS = 10.0
SPINS = 150  # About a fifth of a millisecond.


@dataclass(frozen=True)
class Limits:
    isolation: Isolation = "process"
    move_seconds: float = MOVE_SECONDS
    memory: int | None = None
    clock: float | None = None
    spare_core: bool = False
    """Whether a child has a core to itself. Waking a sleeping one takes as long as a quick move."""
    hash_seed: str = HASH_SEED
    """For the order of sets in a child that is Python."""

    @property
    def import_seconds(self) -> float:
        """A tight limit on moves must still leave time to import a large library."""
        return max(self.move_seconds, LEAST_IMPORT_SECONDS)

    def launch(
        self,
        work: Sequence[str] | Callable[["Link"], None],
        own: Path,
        home: Path | None,
        linked: Sequence[Path],
    ) -> Launch:
        """For a command or a function. `own` is its working copy, with links to `linked`."""
        folder = home or Path.cwd()
        variables = environment(plain=self.isolation == "sandbox")
        sandbox = None
        if self.isolation == "sandbox":
            require_sandbox([own])
            private = Path(tempfile.mkdtemp(prefix=".", dir=own.parent))
            folder = home or private
            variables |= dict.fromkeys(("HOME", "TMPDIR"), str(private))
            variables["RUSTUP_HOME"] = str(rustup_home())
            sandbox = Sandbox((*installed_software(), *linked), (private, own), working_abi())
        if self.memory:  # Or Java would size its heap from the whole machine.
            java = f"-XX:MaxRAM={self.memory} -XX:MaxRAMPercentage=50"
            variables["JAVA_TOOL_OPTIONS"] = (
                f"{java} {variables.get('JAVA_TOOL_OPTIONS', '')}".strip()
            )
        variables["PYTHONHASHSEED"] = self.hash_seed
        command, task = ((), pickle.dumps(work)) if callable(work) else (tuple(work), b"")
        spins = SPINS if self.spare_core and not self.clock else 0
        return Launch(folder, variables, command, task, import_path(), sandbox, self.memory, spins)
