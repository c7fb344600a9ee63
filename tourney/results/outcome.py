"""What the results of every job can do, so that commands need not know which job it was."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tourney.messages import nearby
from tourney.report.alerts import Trouble, show_troubles
from tourney.report.exports import to_json
from tourney.report.terminal import say
from tourney.store.run_folder import RunFolder


class Outcome(ABC):
    """Nothing here runs code from the folder."""

    path: Path
    """The folder."""

    @abstractmethod
    def as_json(self) -> dict[str, Any]:
        """What the job's command prints with `--json`."""

    @abstractmethod
    def show(self) -> None:
        """Prints the results, as the job's command does."""

    @abstractmethod
    def write_report(self, folder: Path | None = None) -> None:
        """Writes report.html, the plots and the tables into a folder, by default its own."""

    @property
    def shortfalls(self) -> list[str]:
        """What is damaged or unfinished, in words."""
        return []

    @property
    def troubles(self) -> list[Trouble]:
        """What a reader has to know before the results, such as faults."""
        return []

    def stored_runs(self) -> Iterator[RunFolder]:
        """The run folders that `verify` plays again. It raises InputError for a flaw of its own."""
        return iter(())

    def print_json(self) -> None:
        show_troubles(self.troubles, stderr=True)
        print(to_json(self.as_json()), flush=True)

    def show_afterwards(self) -> None:
        """Prints what is known only once the report is written."""
        show_paths(self.path)


def show_paths(folder: Path) -> None:
    say(f"Report: {nearby(folder) / 'report.html'}")
    if (folder / "plots").is_dir():
        say(f"Plots:  {nearby(folder) / 'plots'}")
