"""The commands that play many games."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import tourney
from tourney.cli.flags import ConfigFile, DryRun, Folder, Json, Spec, flags_for
from tourney.config.options import (
    CompareOptions,
    ExploitOptions,
    GridOptions,
    LeagueOptions,
    ResumeOptions,
    RunOptions,
    SearchOptions,
    VerifyOptions,
)
from tourney.errors import InputError
from tourney.messages import notify, printable


@flags_for(RunOptions)
def run(
    config: Annotated[
        str | None, Argument(help="A TOML file, or a bundled config: default, duel, classic.")
    ] = None,
    as_json: Json = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Play a tournament and write its report."""
    from tourney.cli.result_printouts import print_results, show_forecast, show_paths, show_results

    if dry_run:
        show_forecast(tourney.run(config, dry_run=True, **options), as_json)
    elif as_json:
        tourney.run(config, on_results=print_results, **options)
    else:
        show_paths(tourney.run(config, on_results=show_results, **options).path)


@flags_for(CompareOptions)
def compare(
    first: Spec,
    second: Spec,
    config: ConfigFile = None,
    as_json: Json = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Play two strategies until there is a verdict."""
    from tourney.cli.result_printouts import (
        print_comparison,
        show_effects,
        show_forecast,
        show_paths,
        show_results,
    )

    if dry_run:
        show_forecast(
            tourney.compare(first, second, config=config, dry_run=True, **options), as_json
        )
        return
    show = print_comparison if as_json else show_results
    results = tourney.compare(first, second, config=config, on_results=show, **options)
    if not as_json:
        show_effects(results)
        show_paths(results.path)
    if not results.passed:
        notify(f"{results.objection}, so the gate fails.")
        raise Exit(3)


@flags_for(LeagueOptions)
def league(
    path: Annotated[
        str, Argument(metavar="DIR", help="The league's folder. The first call founds it.")
    ],
    config: ConfigFile = None,
    as_json: Json = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Rank many strategies in a folder that lives on."""
    from tourney.cli.result_printouts import print_league, show_forecast, show_league, show_paths

    if dry_run:
        show_forecast(tourney.league(path, config=config, dry_run=True, **options), as_json)
        return
    show = print_league if as_json else show_league
    found = tourney.league(path, config=config, on_results=show, **options)
    if not as_json:
        show_paths(found.path)
        if options["publish"]:
            print(f"Board:  {Path(printable(options['publish']), 'index.html')}")


@flags_for(GridOptions)
def grid(
    path: Annotated[
        str, Argument(metavar="DIR", help="The grid's folder. The first call makes it.")
    ],
    config: ConfigFile = None,
    as_json: Json = False,
    dry_run: DryRun = False,
    **options: Any,
) -> None:
    """Play a tournament for every combination of some settings."""
    from tourney.cli.result_printouts import print_grid, show_forecast, show_grid, show_paths

    if dry_run:
        show_forecast(tourney.grid(path, config=config, dry_run=True, **options), as_json)
    elif as_json:
        tourney.grid(path, config=config, on_results=print_grid, **options)
    else:
        show_paths(tourney.grid(path, config=config, on_results=show_grid, **options).path)


@flags_for(ResumeOptions)
def resume(path: Folder, **options: Any) -> None:
    """Finish, repair or extend a run."""
    from tourney.cli.result_printouts import show_effects, show_paths, show_results

    results = tourney.resume(path, on_results=show_results, **options)
    show_effects(results)
    show_paths(results.path)


@flags_for(VerifyOptions)
def verify(
    path: Annotated[str, Argument(metavar="DIR", help="A run, a comparison, a league or a grid.")],
    **options: Any,
) -> None:
    """Play stored games again from the folder alone, and compare them."""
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
) -> None:
    """Write a report again from the stored results."""
    from tourney.cli import result_printouts as printouts
    from tourney.cli.strategy_printouts import show_tuning
    from tourney.store.output_folder import new_folder
    from tourney.workflows.exploit.exploit_report import write_exploit_report
    from tourney.workflows.grid.grid_report import write_grid_report
    from tourney.workflows.league.league_report import write_league_report
    from tourney.workflows.load import opened
    from tourney.workflows.run.run_report import write_report
    from tourney.workflows.tune.tune_report import write_tune_report

    if out and len(paths) == 1:
        raise InputError("--out is for several runs. The report of one folder goes into it.")
    found = opened(paths)
    folder = found.path
    if isinstance(found, tourney.League):
        printouts.show_league(found)
        write_league_report(found)
    elif isinstance(found, tourney.Tuning):
        show_tuning(found)
        write_tune_report(found)
    elif isinstance(found, tourney.Exploit):
        printouts.show_exploit(found)
        write_exploit_report(found)
    elif isinstance(found, tourney.Grid):
        printouts.show_grid(found)
        write_grid_report(found)
    else:
        if len(paths) > 1:
            folder = new_folder(Path(out).expanduser() if out else None, "joined")
        printouts.show_results(found)
        printouts.show_effects(found)
        write_report(found, folder)
    printouts.show_paths(folder)


@flags_for(SearchOptions)
def tune(strategy: Spec, config: ConfigFile = None, **options: Any) -> None:
    """Search a strategy's parameters. Repeat the command to go on."""
    from tourney.cli.result_printouts import show_paths
    from tourney.cli.strategy_printouts import show_tuning

    show_tuning(found := tourney.tune(strategy, config=config, **options))
    show_paths(found.path)


@flags_for(ExploitOptions)
def exploit(target: Spec, config: ConfigFile = None, as_json: Json = False, **options: Any) -> None:
    """Learn a strategy that beats this one. Repeat the command to go on."""
    from tourney.cli.result_printouts import print_exploit, show_exploit, show_paths

    show = print_exploit if as_json else show_exploit
    found = tourney.exploit(target, config=config, on_results=show, **options)
    if not as_json:
        show_paths(found.path)


def export(
    path: Folder,
    out: Annotated[str, Option(metavar="FILE.parquet", help="The file to write.")],
    strategy: Annotated[
        str | None, Option("--strategy", "-s", metavar="LABEL", help="Only this entrant's turns.")
    ] = None,
) -> None:
    """Write every position of a run, with its play and score, as one table."""
    from tourney.workflows.load import load_run
    from tourney.workflows.run import positions

    count = positions.export(load_run(path).positions(strategy), Path(out).expanduser())
    print(f"Wrote {count:,} positions to {printable(out)}")
