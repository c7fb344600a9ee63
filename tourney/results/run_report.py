"""Writing a run's report from its stored results."""

from functools import partial
from pathlib import Path

import pandas as pd

from tourney.report import exports
from tourney.report.commands import verify_command
from tourney.report.gallery import run_captions, worth_drawing
from tourney.report.game_record import Replays
from tourney.report.numerals import signed
from tourney.report.pages import render_page
from tourney.report.verdict import cautions, rows, scope
from tourney.results.report_files import embed, reporting, write_plots
from tourney.results.run_results import Results
from tourney.store.outputs import Outputs


def embed_game(results: Results, replays: Replays, game: int, *turn: int) -> str:
    return embed(replays, *results.locate(game), *turn, key=str(game), shown_as=game)


def telling_games(results: Results) -> Replays:
    """The best and worst game of the leader or the strategy under test."""
    config = results.manifest.config
    replays = Replays()
    if not (config.record_moves and results.summary.games):
        return replays
    subject = results.manifest.subject or results.standings["strategy"][0]
    owns = (games[games["strategy"] == subject] for games in results.game_stretches())
    extremes = pd.concat(
        own.loc[[own["score"].idxmax(), own["score"].idxmin()]] for own in owns if len(own)
    )
    for which, pick in (("best", max), ("worst", min)):
        game = pick(rows(extremes), key=lambda game: game.score)
        caption = f"The {which} game of {subject}: {signed(game.score, 0)} in game {game.game}"
        address = embed_game(results, replays, game.game)
        replays.links.append((caption, address, results.replay_command(game.game)))
    return replays


def write_report(results: Results, folder: Path | None = None) -> None:
    summary = results.summary
    outputs = Outputs(folder or results.path)
    with reporting(*results.paths):
        outputs.write("standings.csv", exports.to_csv(summary.standings))
        outputs.write("pairs.csv", exports.to_csv(summary.pairs))
        outputs.write("summary.json", exports.to_json(results.summary_json()) + "\n")
        svgs = write_plots(outputs, worth_drawing(summary, results.drawers()))
        replays = telling_games(results)
        own = results.page_content(replays, outputs)
        folders = [path.name if results.paths[1:] else "." for path in results.paths]
        content = {
            "summary": summary,
            "manifest": summary.manifest,
            "scope": scope(summary),
            "verdict": results.findings,
            "cautions": cautions(summary),
            "troubles": results.troubles_with(partial(embed_game, results, replays)),
            "plots": svgs,
            "captions": run_captions(summary),
            "replays": replays,
            "thinking": results.thinking_table,
            "methods": results.methods,
            "commands": list(map(verify_command, folders)),
        }
        outputs.write("report.html", render_page(results.page_template, **content | own))
