"""The commands that play many games."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import tourney
from tourney.cli.options import (
    Address,
    By,
    Folder,
    Json,
    Margin,
    MoveSeconds,
    Out,
    Players,
    Plugins,
    Rounds,
    Rules,
    Seed,
    Spec,
    Strategies,
    Strict,
    Workers,
    keywords,
)
from tourney.messages import printable


def run(
    context: Context,
    config: Annotated[
        str | None, Argument(help="A TOML file, or a bundled config: default, duel, classic.")
    ] = None,
    strategies: Strategies = None,
    by: By = None,
    games: Annotated[
        str | None, Option(metavar="N", help="Games, rounded up to whole blocks. Default: 1000.")
    ] = None,
    rounds: Rounds = None,
    players: Players = None,
    seed: Seed = None,
    rules: Rules = None,
    challenger: Annotated[
        str | None, Option(metavar="NAME", help="This entrant plays each of the others.")
    ] = None,
    plugins: Plugins = None,
    workers: Workers = None,
    address: Address = None,
    out: Out = None,
    strict: Strict = False,
    move_seconds: MoveSeconds = None,
) -> None:
    """Play a tournament and write its report."""
    from tourney.cli.results import show_paths, show_results

    show_paths(tourney.run(**keywords(context), on_results=show_results).path)


def compare(
    context: Context,
    first: Spec,
    second: Spec,
    field: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="Play against these, not each other. Repeatable."),
    ] = None,
    by: By = None,
    margin: Margin = None,
    max_games: Annotated[
        str | None,
        Option("--max-games", "--games", metavar="N", help="Stop undecided here. Default: 200000."),
    ] = None,
    as_json: Json = False,
    rounds: Rounds = None,
    players: Players = None,
    seed: Seed = None,
    rules: Rules = None,
    plugins: Plugins = None,
    workers: Workers = None,
    address: Address = None,
    out: Out = None,
    strict: Strict = False,
    move_seconds: MoveSeconds = None,
) -> None:
    """Play two strategies until there is a verdict."""
    from tourney.cli.results import print_comparison, show_paths, show_results

    show = print_comparison if as_json else show_results
    results = tourney.compare(**keywords(context, "as_json"), on_results=show)
    if not as_json:
        show_paths(results.path)


def league(
    context: Context,
    path: Annotated[
        str, Argument(metavar="DIR", help="The league's folder. The first call founds it.")
    ],
    strategies: Strategies = None,
    panel: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="An opponent that all are rated against. Repeatable."),
    ] = None,
    drop: Annotated[
        list[str] | None, Option(metavar="LABEL", help="An entrant that leaves. Repeatable.")
    ] = None,
    final: Annotated[
        str | None, Option(metavar="N", help="How many of the best meet each other. Default: 6.")
    ] = None,
    players: Annotated[
        list[str] | None, Option(metavar="N", help="A table size. Repeatable. Default: 2.")
    ] = None,
    rules: Rules = None,
    rounds: Rounds = None,
    seed: Seed = None,
    by: By = None,
    margin: Margin = None,
    max_games: Annotated[
        str | None, Option(metavar="N", help="The most for an entrant, or a match of the final.")
    ] = None,
    minutes: Annotated[
        str | None, Option(metavar="N", help="Stop after this long. The next call goes on.")
    ] = None,
    config: Annotated[
        str | None, Option(metavar="FILE", help="A TOML file with these options as keys.")
    ] = None,
    move_seconds: MoveSeconds = None,
    plugins: Plugins = None,
    workers: Workers = None,
    address: Address = None,
    as_json: Json = False,
) -> None:
    """Rank many strategies in a folder that lives on."""
    from tourney.cli.results import print_league, show_league, show_paths

    found = tourney.league(
        **keywords(context, "as_json"), on_results=print_league if as_json else show_league
    )
    if not as_json:
        show_paths(found.path)


def resume(
    context: Context,
    path: Folder,
    games: Annotated[
        str | None, Option(metavar="TOTAL", help="Extend the run to this many games.")
    ] = None,
    move_seconds: MoveSeconds = None,
    workers: Workers = None,
    address: Address = None,
) -> None:
    """Finish, repair or extend a run."""
    from tourney.cli.results import show_paths, show_results

    show_paths(tourney.resume(**keywords(context), on_results=show_results).path)


def report(path: Folder) -> None:
    """Write the report of a run or a league again from its stored results."""
    from tourney.cli.results import show_league, show_paths, show_results
    from tourney.store.league_folder import LeagueFolder, is_league
    from tourney.workflows.comparison import open_results
    from tourney.workflows.leagues.reporting import write_league_report
    from tourney.workflows.reporting import write_report

    if is_league(folder := Path(path).expanduser()):
        show_league(found := tourney.League(LeagueFolder(folder)))
        write_league_report(found)
    else:
        show_results(results := open_results(folder))
        write_report(results)
    show_paths(folder.absolute())


def tune(
    context: Context,
    strategy: Spec,
    against: Annotated[str, Option(metavar="SPEC", help="The opponent.")],
    ranges: Annotated[
        list[str] | None,
        Option(
            "--range",
            metavar="KEY=LOW:HIGH",
            help="Or KEY=A,B,C. Repeatable. Default: all declared ranges.",
        ),
    ] = None,
    by: By = None,
    trials: Annotated[str, Option(metavar="N", help="Sets of values to try.")] = "30",
    games: Annotated[
        str | None, Option(metavar="N", help="Games in each trial. Default: 1000.")
    ] = None,
    final_games: Annotated[
        str | None, Option(metavar="N", help="Games on fresh deals. Default: five trials' worth.")
    ] = None,
    rounds: Rounds = None,
    players: Players = None,
    seed: Seed = None,
    rules: Rules = None,
    plugins: Plugins = None,
    workers: Workers = None,
    address: Address = None,
    out: Out = None,
    strict: Strict = False,
    move_seconds: MoveSeconds = None,
) -> None:
    """Search a strategy's parameters. Repeat the command to go on."""

    from tourney.cli.printouts import show_tuning

    show_tuning(tourney.tune(**keywords(context)), against)


def export(
    path: Folder,
    out: Annotated[str, Option(metavar="FILE.parquet", help="The file to write.")],
    strategy: Annotated[
        str | None, Option("--strategy", "-s", metavar="LABEL", help="Only this entrant's turns.")
    ] = None,
) -> None:
    """Write every position of a run, with its play and score, as one table."""
    from tourney.workflows import positions
    from tourney.workflows.loading import load_run

    count = positions.export(load_run(path).positions(strategy), Path(out).expanduser())
    print(f"Wrote {count:,} positions to {printable(out)}")
