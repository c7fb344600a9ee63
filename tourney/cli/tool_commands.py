"""The commands for writing and understanding one strategy."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import tourney
from tourney.config.flags import Folder, Json, flags_for
from tourney.messages import notify
from tourney.spelling import spelt_as
from tourney.tools.options import CheckOptions, ListingOptions, SittingOptions, SolveOptions


def replay(
    path: Folder,
    game: Annotated[int, Option(metavar="N", help="The game's number, from 0.")],
    strategy: Annotated[
        str | None, Option("--strategy", "-s", metavar="LABEL", help="In a league: the entrant.")
    ] = None,
    opponent: Annotated[
        str | None,
        Option("--opponent", "--against", metavar="LABEL", help="In a league: its opponent."),
    ] = None,
    players: Annotated[int | None, Option(metavar="N", help="In a league: the table size.")] = None,
    as_json: Json = False,
    html: Annotated[
        str | None, Option(metavar="FILE", help="Write a page to step through.")
    ] = None,
    rerun: Annotated[
        bool, Option("--rerun", help="Play it again with the stored strategies.")
    ] = False,
    debug: Annotated[
        bool, Option("--debug", help="Open Python's debugger at the first fault, or at --turn.")
    ] = False,
    round_: Annotated[
        int | None, Option("--round", metavar="N", help="For --debug. By default 0.")
    ] = None,
    turn: Annotated[
        int | None, Option(metavar="N", help="For --debug: the turn to stop in.")
    ] = None,
    isolation: Annotated[
        str | None,
        Option(metavar="none", help="For --debug: run a sandboxed strategy with your rights."),
    ] = None,
) -> None:
    """Show one game of a run or of a league's match, turn by turn."""
    from tourney.folders.load import with_games
    from tourney.jobs.league.folder import LeagueFolder
    from tourney.report.tiles import show_game
    from tourney.results import replay as replaying
    from tourney.store.run_folder import RunFolder

    if sum(map(bool, (as_json, html, debug))) > 1:
        raise tourney.InputError("give only one of --json, --html and --debug")
    if not debug and (round_, turn, isolation) != (None, None, None):
        raise tourney.InputError("--round, --turn and --isolation go with --debug")
    if LeagueFolder.is_at(home := with_games(path)):
        if not (strategy and opponent):
            raise tourney.InputError(
                "in a league, name the match with --strategy LABEL --opponent LABEL"
            )
        folder, number = tourney.League(LeagueFolder(home)).games.game(
            strategy, opponent, game, players
        )
    elif strategy or opponent or players:
        raise tourney.InputError(f"{home} is no league, so --game alone names the game")
    else:
        folder = RunFolder(home)
        number = game
    if debug:
        from tourney.tools import debugging

        trusted = bool(isolation and spelt_as(isolation, ["none"], "isolation for a debugger"))
        debugging.debug(folder, number, round_, turn, trusted)
        return
    record = replace((replaying.rerun if rerun else replaying.replay)(folder, number), game=game)
    if html:
        replaying.write_page(record, Path(html).expanduser())
        print(html)
    elif as_json:
        print(json.dumps(record.as_json()))
    else:
        show_game(record)


@flags_for(ListingOptions)
def strategies(**options: Any) -> None:
    """List the strategies and their parameters."""
    from tourney.config.request import request
    from tourney.entrants.catalogue import Catalogue
    from tourney.tools.printouts import show_catalogue

    asked = request(None, options, ListingOptions)
    show_catalogue(Catalogue(asked.plugins, asked.limits()))


def new(
    name: Annotated[str, Argument(help="Such as my-idea.")],
    language: Annotated[
        str, Option(metavar="python|javascript|c", help="What to write it in.")
    ] = "python",
) -> None:
    """Write a working strategy into ./strategies."""
    from tourney.report.commands import command
    from tourney.tools.new import new_strategy

    name, path = new_strategy(name, language)
    print(
        f"Wrote {path}. Edit it, then:\n  {command('check', name)}\n  "
        f"{command('compare', name, 'most-points')}"
    )


@flags_for(CheckOptions)
def check(
    specs: Annotated[list[str], Argument(metavar="SPEC...", help="Strategies, or patterns.")],
    lines: Annotated[
        bool, Option("--lines", help="Show the first lines exchanged with a program.")
    ] = False,
    profile: Annotated[
        bool, Option("--profile", help="Show where the time goes, by function.")
    ] = False,
    **options: Any,
) -> None:
    """Test strategies for faults and unrepeatable play."""
    from tourney.report.commands import command, repeated
    from tourney.report.terminal import say
    from tourney.tools import check as checking
    from tourney.tools.printouts import show_check, show_checks

    checks = checking.check(*specs, profile=profile, **options)
    plugins = repeated("--plugins", options["plugins"] or ())
    for found in checks:
        if len(checks) == 1 or lines or profile or not found.passed:
            show_check(found, lines)
    if len(checks) > 1:
        entrants = repeated("-s", specs if len(specs) <= 4 else ["PATTERN"])
        show_checks(checks, command("league", "my-league", *entrants, *plugins))
    elif checks[0].passed:
        say(f"Next: {command('compare', specs[0], 'most-points', *plugins)}")
    if not all(found.passed for found in checks):
        raise Exit(1)


@flags_for(SittingOptions)
def play(
    specs: Annotated[list[str], Argument(metavar="SPEC...", help="One to three opponents.")],
    **options: Any,
) -> None:
    """Play a game yourself, at the terminal."""
    from tourney.tools.person import sit_down

    sit_down(specs, options)


@flags_for(SolveOptions)
def solve(
    rack: Annotated[str, Option(metavar="TILES", help='The rack, such as "r7 b3-5 j".')],
    table: Annotated[
        str, Option(metavar="MELDS", help='The table, such as "r4-6, k9 b9 j=o9".')
    ] = "",
    opening: Annotated[bool, Option("--opening", help="The player has not opened yet.")] = False,
    maximize: Annotated[
        str, Option(metavar="tiles|points", help="What to lay the most of.")
    ] = "tiles",
    opponents: Annotated[
        list[str] | None,
        Option(metavar="N,N", help="For --ask: the other rack sizes, from the next seat on."),
    ] = None,
    pool: Annotated[
        int | None, Option(metavar="N", help="For --ask: the tiles that are left to draw.")
    ] = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Find what can be laid in one position, and ask strategies what they would play."""
    from tourney.config.request import request
    from tourney.report.tiles import show_solution

    asked = request(None, options, SolveOptions)
    solution = tourney.solve(table, rack, asked.rules(), opening, maximize)
    found = solution.as_json()
    if not (asked.config.ask or as_json):
        show_solution(solution)
    if asked.config.ask:
        from tourney.tools.advice import advice, typed_turn
        from tourney.tools.printouts import show_advice

        turn = typed_turn(solution, asked.rules(), opening, opponents or [], pool)
        answers = advice(asked, turn, solution)
        found["plays"] = {label: answer.as_json() for label, answer in answers.items()}
        if not as_json:
            show_advice(solution, turn, answers)
    elif opponents or pool is not None:
        notify("--opponents and --pool only matter to a strategy that is asked, with --ask.")
    if as_json:
        print(json.dumps(found))
