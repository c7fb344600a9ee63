"""What the results of every job can do, so that commands need not know which job it was."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from tourney.errors import InputError, RunError
from tourney.messages import nearby
from tourney.options import PathLike
from tourney.report import canvas
from tourney.report.commands import command
from tourney.report.content import Picture, Report
from tourney.report.exports import to_csv, to_json
from tourney.report.paper import paper_files
from tourney.report.terminal import as_text, say, show_grave, show_report, tell
from tourney.spelling import spelt_as
from tourney.store.outputs import Outputs
from tourney.store.run_folder import RunFolder
from tourney.tournament.settings import Measure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

File = tuple[str, pd.DataFrame | dict[str, Any] | str | bytes]


class Outcome(ABC):
    """Nothing here runs code from the folder."""

    path: Path
    """The folder."""
    by: Measure
    """The measure that its figures are in."""

    @property
    @abstractmethod
    def report(self) -> Report: ...

    @abstractmethod
    def as_json(self) -> dict[str, Any]:
        """What the job's command prints with `--json`."""

    @abstractmethod
    def files(self) -> Iterable[File]:
        """What stands beside the page, for programs."""

    @abstractmethod
    def stored_runs(self) -> Iterator[RunFolder]:
        """The run folders that `verify` plays again. It raises InputError for a flaw of its own."""

    @property
    def folders(self) -> list[Path]:
        return [self.path]

    @property
    def shortfalls(self) -> list[str]:
        return []

    def seen_by(self, by: Measure) -> Self:
        raise InputError(
            f"by: {nearby(self.path)} stays by {self.by}, since that measure decided its games. "
            f"Play it again with --by {by}."
        )

    @property
    def methods(self) -> str:
        """A paragraph for a paper, with every caution that the page shows."""
        return self.report.methods

    def plot(self, name: str | None = None, ax: "Axes | None" = None) -> "Figure":
        """One of the report's plots, by default the first. A wrong name lists them."""
        figures = self.report.figures()
        return figures[spelt_as(name or next(iter(figures), ""), figures, "plot")].draw(ax=ax)

    def show(self) -> None:
        """Prints the results, as the job's command does."""
        show_report(self.report)

    def show_afterwards(self) -> None:
        for sentence in self.report.why:
            tell(f"{sentence}\n")
        show_paths(self.path)

    def print_json(self) -> None:
        show_grave(self.report.cautions, stderr=True)
        print(to_json(self.as_json()), flush=True)

    def write_files(self, outputs: Outputs) -> None:
        for name, content in self.files():
            if isinstance(content, pd.DataFrame):
                content = to_csv(content)
            outputs.write(name, f"{to_json(content)}\n" if isinstance(content, dict) else content)

    def write_report(self, folder: PathLike | None = None, plots: bool = True) -> None:
        """Writes report.html, the plots and the tables into a folder, by default its own."""
        from tourney.report.pages import report_page

        outputs = Outputs(Path(folder or self.path))
        written = []

        def drawn(picture: Picture) -> bytes:
            content = b""
            if plots:
                canvas.settle(plot := picture.draw())
                for kind in ("png", "svg"):
                    written.append(f"plots/{picture.name}.{kind}")
                    outputs.write(written[-1], content := canvas.render(plot, kind))
            return content

        try:
            self.write_files(outputs)
            outputs.write("report.html", report_page(self.report, drawn, measure=self.by))
            outputs.clear("plots/*", written)
        except Exception as error:  # The results are safe, so it only needs another try.
            cause = error if isinstance(error, RunError) else f"{type(error).__name__}: {error}"
            raise RunError(
                f"the results are saved, but not all of the report: {cause}\nTo try again: "
                f"{command('report', *self.folders)}"
            ) from None

    def write_paper(self, folder: PathLike) -> None:
        """Writes the main tables as .md and .tex, the plots as .pdf, and methods.md."""
        outputs = Outputs.around(Path(folder).expanduser() / "methods.md")
        for name, content in (files := dict(paper_files(self.report))).items():
            outputs.write(name, content)
        for ending in ("md", "tex", "pdf"):  # Those of an earlier paper would pass for this one's.
            outputs.clear(f"*.{ending}", files)

    def __repr__(self) -> str:
        return as_text(self.report)

    def _repr_html_(self) -> str:
        from tourney.report.pages import notebook_view

        return notebook_view(self.report)


def show_paths(folder: Path) -> None:
    say(f"Report: {nearby(folder) / 'report.html'}")
    if (folder / "plots").is_dir():
        say(f"Plots:  {nearby(folder) / 'plots'}")
