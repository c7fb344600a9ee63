"""Writing a run's report from its stored results."""

from functools import partial
from typing import Any

import pandas as pd

from tourney.report import exports, tables
from tourney.report.commands import replay_command
from tourney.report.gallery import worth_drawing
from tourney.report.numerals import signed
from tourney.report.pages import Replays, report_page
from tourney.report.verdict import largest_kind, rows
from tourney.store.files import write_atomically
from tourney.workflows.compare.compare_results import Comparison
from tourney.workflows.report_files import embed, reporting, write_plots
from tourney.workflows.run.run_results import Results

EXAMPLES = 3  # Kinds of disagreement that are drawn.


def _telling_games(results: Results) -> Replays:
    """The best and worst game of the leader or the strategy under test."""
    config = results.manifest.config
    replays = Replays()
    if not (config.record_moves and results.summary.games):
        return replays
    leader = results.manifest.labels[0] if config.compare else results.standings["strategy"][0]
    subject = config.challenger or leader
    owns = (games[games["strategy"] == subject] for games in results.game_stretches())
    extremes = pd.concat(
        own.loc[[own["score"].idxmax(), own["score"].idxmin()]] for own in owns if len(own)
    )
    for which, pick in (("best", max), ("worst", min)):
        game = pick(rows(extremes), key=lambda game: game.score)
        caption = f"The {which} game of {subject}: {signed(game.score, 0)} in game {game.game}"
        address = embed(replays, results.folder, game.game)
        replays.links.append((caption, address, replay_command(results.path, game.game)))
    return replays


def _parting(results: Comparison, replays: Replays) -> dict[str, Any]:
    kinds = results.kinds
    first, second = results.manifest.labels[:2]
    examples = []
    for kind in kinds["kind"][:EXAMPLES]:
        one = results.typical(kind)
        sides = [(first, one.a_play, one.a_game), (second, one.b_play, one.b_game)]
        plays = [
            (label, play, embed(replays, results.folder, game, one.round, one.turn))
            for label, play, game in sides
        ]
        gained = one.difference * (
            results.manifest.config.players if len(results.manifest.labels) > 2 else 1
        )
        outcome = (
            f"The round went {abs(gained):.0f} points better for that seat with "
            f"{first if gained > 0 else second} in it."
        )
        example = {"kind": kind, "turn": one.position(results.manifest), "plays": plays}
        examples.append(
            example | {"outcome": outcome if gained else "The round's score was the same."}
        )
    return {
        "sentence": largest_kind(kinds, first, second),
        "table": tables.kinds(kinds, first, second),
        "examples": examples,
    }


def write_report(results: Results) -> None:
    summary = results.summary
    folder = results.path
    with reporting(folder):
        write_atomically(folder / "standings.csv", exports.to_csv(summary.standings))
        write_atomically(folder / "pairs.csv", exports.to_csv(summary.pairs))
        write_atomically(folder / "summary.json", exports.summary_json(summary))
        svgs = write_plots(folder, worth_drawing(summary))
        replays = _telling_games(results)
        parting = (
            _parting(results, replays)
            if isinstance(results, Comparison) and results.explicable
            else None
        )
        page = report_page(
            summary,
            svgs,
            replays,
            troubles=results.troubles_with(partial(embed, replays, results.folder)),
            thinking=results.thinking_table,
            parting=parting,
        )
        write_atomically(folder / "report.html", page)
