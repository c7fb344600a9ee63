"""The commands for a stored folder."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import tourney
from tourney.config.flags import Folder, carry_out, flags_for
from tourney.errors import InputError
from tourney.folders.options import ResumeOptions, VerifyOptions
from tourney.messages import printable
from tourney.options import BY, PLAYOUTS


@flags_for(ResumeOptions)
def resume(path: Folder, **options: Any) -> None:
    """Finish, repair or extend a run."""
    carry_out(partial(tourney.resume, path, **options), as_json=False)


@flags_for(VerifyOptions)
def verify(
    path: Annotated[str, Argument(metavar="DIR", help="The folder of any job.")],
    **options: Any,
) -> None:
    """Play stored games again in the sandbox, and check the report."""
    found = tourney.verify(path, **options)
    print(printable(str(found), keep="\n"))
    if not found.agrees:
        raise Exit(1)


def report(
    paths: Annotated[
        list[str], Argument(metavar="DIR...", help="A folder, or several runs to read as one.")
    ],
    out: Annotated[
        str | None, Option(metavar="DIR", help="The folder for the report of several runs.")
    ] = None,
    by: Annotated[str | None, Option(metavar=BY.metavar, help="Judge by another measure.")] = None,
    playouts: Annotated[
        int | None, Option(metavar="N", help=PLAYOUTS.help, min=1, max=PLAYOUTS.most)
    ] = None,
    paper: Annotated[
        str | None,
        Option(metavar="OUT", help="Write tables, plots and methods for a paper, and no page."),
    ] = None,
) -> None:
    """Write a report again from the stored results."""
    from tourney.folders.load import weighed
    from tourney.results.outcome import show_paths
    from tourney.store.output_folder import new_folder

    if out and len(paths) == 1:
        raise InputError("--out is for several runs. The report of one folder goes into it.")
    found = weighed(paths, by, playouts)
    found.show()
    if paper:
        found.write_paper(paper)
        print(f"Paper:  {printable(paper)}")
    elif len(paths) > 1:
        found.write_report(folder := new_folder(Path(out).expanduser() if out else None, "joined"))
        show_paths(folder)
    else:
        found.write_report()
        found.show_afterwards()


def export(
    path: Folder,
    out: Annotated[str, Option(metavar="FILE.parquet", help="The file to write.")],
    strategy: Annotated[
        str | None, Option("--strategy", "-s", metavar="LABEL", help="Only this entrant's turns.")
    ] = None,
) -> None:
    """Write every position of a run, with its play and score, as one table."""
    from tourney.folders.load import load, with_games
    from tourney.results import positions
    from tourney.store.run_folder import RunFolder

    run = RunFolder(with_games(path))
    count = positions.export(load(run.path).positions(strategy), Path(out).expanduser())
    print(f"Wrote {count:,} positions to {printable(out)}")
