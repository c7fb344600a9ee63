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


def _show(results: "tourney.Results") -> None:
    from tourney.workflows.reporting import show_results

    show_results(results)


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
    _show(tourney.run(**keywords(context)))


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
    results = tourney.compare(**keywords(context, "as_json"))
    if as_json:
        from tourney.report import exports
        from tourney.workflows.reporting import show_troubles

        show_troubles(results, stderr=True)
        print(
            exports.to_json(
                {**(exports.comparison(results.summary) or {}), "out": str(results.path)}
            )
        )
    else:
        _show(results)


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
    _show(tourney.resume(**keywords(context)))


def report(path: Folder) -> None:
    """Write a run's report again from its stored results."""
    from tourney.workflows.reporting import write_report
    from tourney.workflows.results import open_results

    results = open_results(Path(path).expanduser())
    write_report(results)
    _show(results)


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

    count = positions.export(tourney.load(path).positions(strategy), Path(out).expanduser())
    print(f"Wrote {count:,} positions to {printable(out)}")
