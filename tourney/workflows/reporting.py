"""Writing a run's report from its stored results, and showing it in the terminal."""

import pandas as pd

from tourney.errors import InputError
from tourney.messages import nearby, notify
from tourney.report import exports, tables
from tourney.report.canvas import render
from tourney.report.gallery import drawers
from tourney.report.numerals import signed
from tourney.report.pages import report_page
from tourney.report.terminal import say, show_table, tell
from tourney.report.verdict import cautions, rows, scope, verdict
from tourney.store.files import write_atomically
from tourney.workflows.replaying import replay, write_page
from tourney.workflows.results import Results


def _telling_games(results: Results) -> list[tuple[str, int]]:
    """The best and worst game of the leader, or of the strategy under test, and the first
    faults.
    """
    config = results.manifest.config
    if not (config.record_moves and results.summary.games):
        return []
    leader = results.manifest.labels[0] if config.compare else results.standings["strategy"][0]
    subject = config.challenger or leader
    owns = (games[games["strategy"] == subject] for games in results.game_stretches())
    extremes = pd.concat(
        own.loc[[own["score"].idxmax(), own["score"].idxmin()]] for own in owns if len(own)
    )
    best, worst = (pick(rows(extremes), key=lambda game: game.score) for pick in (max, min))
    return [
        (f"The best game of {subject}: {signed(best.score, 0)} in game {best.game}", best.game),
        (f"The worst game of {subject}: {signed(worst.score, 0)} in game {worst.game}", worst.game),
        *(
            (f"The first fault of {fault.strategy}, in game {fault.game}", fault.game)
            for fault in rows(results.faults)[:3]
        ),
    ]


def _write_games(results: Results) -> list[tuple[str, str]]:
    links = []
    # A game of hundreds of rounds is too much to watch, and its page would dwarf the report.
    for caption, game in _telling_games(results) if results.manifest.config.rounds <= 50 else []:
        try:
            write_page(replay(results.folder, game), results.path / "games" / f"game-{game}.html")
            links.append((caption, f"games/game-{game}.html"))
        except InputError as error:
            notify(f"The report has no replay of game {game}: {error}")
    return links


def write_report(results: Results) -> None:
    summary, folder = results.summary, results.path
    write_atomically(folder / "standings.csv", exports.to_csv(summary.standings))
    write_atomically(folder / "pairs.csv", exports.to_csv(summary.pairs))
    write_atomically(folder / "summary.json", exports.summary_json(summary))
    svgs = {}
    for name, draw in drawers(summary).items():
        plot = draw()
        write_atomically(folder / "plots" / f"{name}.png", render(plot, "png"))
        # The layout is settled, and working it out is most of the time.
        plot.set_layout_engine("none")
        svgs[name] = render(plot, "svg")
        write_atomically(folder / "plots" / f"{name}.svg", svgs[name])
    page = report_page(summary, svgs, results.troubles, results.timings, _write_games(results))
    write_atomically(folder / "report.html", page)


def show_troubles(results: Results, stderr: bool = False) -> None:
    for trouble in results.troubles:
        say(trouble.text, "bold red", stderr)
        say(f"{trouble.detail}\n" if trouble.detail else "", stderr=stderr)


def show_results(results: Results) -> None:
    summary = results.summary
    show_troubles(results)
    say(f"{scope(summary)}\n", "bold")
    if summary.games:
        table = tables.standings(summary, brief=True)
        show_table(table.header, table.rows, table.names)
        say()
    for number, sentence in enumerate(verdict(summary)):
        tell(sentence, "" if number else "bold")
    for caution in cautions(summary):
        tell(caution, "yellow")
    say(f"\nReport: {nearby(results.path) / 'report.html'}")
    if summary.games:
        say(f"Plots:  {nearby(results.path) / 'plots'}")
