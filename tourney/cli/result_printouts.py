"""How results are shown. That comes before the report is written, which takes a while."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

from tourney.messages import nearby
from tourney.report import exports, grid_text, league_text, tables
from tourney.report.league_terminal import show_board
from tourney.report.numerals import counted
from tourney.report.terminal import say, show_table, tell
from tourney.report.verdict import cautions, scope, verdict
from tourney.workflows.compare.compare_results import Comparison
from tourney.workflows.exploit.exploit_results import Exploit
from tourney.workflows.grid.grid_results import Grid
from tourney.workflows.league.league_results import League
from tourney.workflows.pilot import Forecast
from tourney.workflows.run.run_results import Results


def _show_troubles(results: Results | Grid, stderr: bool = False) -> None:
    for trouble in results.troubles:
        say(trouble.text, "bold red", stderr)
        say(f"{trouble.detail}\n" if trouble.detail else "", stderr=stderr)


def show_results(results: Results) -> None:
    summary = results.summary
    _show_troubles(results)
    say(f"{scope(summary)}\n", "bold")
    if summary.games:
        table = tables.standings(summary, brief=True)
        show_table(table.header, table.rows, table.names)
        say()
    for number, sentence in enumerate(verdict(summary)):
        tell(sentence, "" if number else "bold")
    for caution in cautions(summary):
        tell(caution, "yellow")
    say()


def show_effects(results: Results) -> None:
    """They are played after the verdict is shown."""
    if isinstance(results, Comparison):
        for sentence in results.why:
            tell(sentence)
            say()
        for label, count in Counter(label for label, _ in results.sample.deaths).items():
            deaths = counted(count, "process death")
            say(f"While the effects were played, {label} had {deaths}.\n", "bold red")


def print_comparison(results: Results) -> None:
    _show_troubles(results, stderr=True)
    print(
        exports.to_json({**(exports.comparison(results.summary) or {}), "out": str(results.path)}),
        flush=True,
    )


def show_league(league: League) -> None:
    for board in league.boards:
        show_board(board)
    for sentence in league.identical_notes:
        say(f"{sentence}\n", "yellow")
    if not league.finished:
        say(f"{league_text.unfinished(league.path)}\n", "yellow")


def show_grid(grid: Grid) -> None:
    _show_troubles(grid)
    say(f"{grid_text.scope(grid.record)}\n", "bold")
    table = grid_text.cells(grid.record, grid.standings)
    show_table(table.header, table.rows, table.names)
    say()
    for number, sentence in enumerate(grid_text.verdict(grid.record, grid.standings)):
        tell(sentence, "" if number else "bold")
    say()


def show_exploit(found: Exploit) -> None:
    _show_troubles(found.fresh)
    for number, sentence in enumerate([*found.verdict, *found.fresh.why]):
        tell(sentence, "" if number else "bold")
    say(f"\nSPEC:   {nearby(found.strategy)}")


def print_exploit(found: Exploit) -> None:
    _show_troubles(found.fresh, stderr=True)
    print(exports.to_json(found.as_json()), flush=True)


def show_forecast(forecast: Forecast, as_json: bool) -> None:
    if as_json:
        print(exports.to_json(asdict(forecast)))
        return
    show_table(["Entrant", "From"], list(forecast.entrants.items()), (0, 1))
    say()
    for number, sentence in enumerate(forecast.sentences):
        tell(sentence, "" if number else "bold")


def print_results(results: Results) -> None:
    _show_troubles(results, stderr=True)
    print(exports.summary_json(results.summary), end="", flush=True)


def print_grid(grid: Grid) -> None:
    _show_troubles(grid, stderr=True)
    print(exports.to_json({"standings": grid.standings, "facts": grid.facts}), flush=True)


def print_league(league: League) -> None:
    print(exports.league_json(league.boards, league.identical), end="", flush=True)


def show_paths(folder: Path) -> None:
    say(f"Report: {nearby(folder) / 'report.html'}")
    if (folder / "plots").is_dir():
        say(f"Plots:  {nearby(folder) / 'plots'}")
    if (folder / "marks.csv").is_file():
        say(f"Marks:  {nearby(folder) / 'marks.csv'}, and a page for each student in feedback/")
