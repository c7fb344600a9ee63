"""Writing a run's report from its stored results."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from tourney.analysis.effects import typical_step
from tourney.errors import InputError
from tourney.report import effects_text, exports, tables
from tourney.report.commands import verify_command
from tourney.report.gallery import worth_drawing
from tourney.report.numerals import signed
from tourney.report.pages import Replays, report_page
from tourney.report.verdict import rows
from tourney.store.outputs import Outputs
from tourney.workflows.compare.compare_results import Comparison
from tourney.workflows.replay import stored_turn
from tourney.workflows.report_files import embed, reporting, write_plots
from tourney.workflows.run.run_results import Results

EXAMPLES = 2  # Kinds of decision that are drawn.


def embed_game(results: Results, replays: Replays, game: int, *turn: int) -> str:
    return embed(replays, *results.locate(game), *turn, key=str(game), shown_as=game)


def telling_games(results: Results) -> Replays:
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
        address = embed_game(results, replays, game.game)
        replays.links.append((caption, address, results.replay_command(game.game)))
    return replays


def _examples(results: Comparison, replays: Replays) -> Iterator[dict[str, Any]]:
    manifest = results.manifest
    first, second = manifest.labels[:2]
    for kind in results.effects["kind"][:EXAMPLES]:
        for step in rows(typical_step(results.steps, kind)):
            worth = f"{abs(step.step):.0f} points"
            if manifest.config.by == "wins":
                worth = "the game" if abs(step.step) == 1 else "a share of the game"
            with suppress(InputError):  # Without stored moves there is no position to draw.
                where = (step.game, step.round, step.turn)
                yield {
                    "kind": kind,
                    "turn": stored_turn(results.folder, *where, step.again),
                    "plays": [(first, step.a_play.split()), (second, step.b_play.split())],
                    "outcome": f"The choice of {second if step.step > 0 else first} cost {worth}.",
                    "address": embed_game(results, replays, step.game, step.round, step.turn - 1),
                }


def explanation_of(results: Results, replays: Replays, outputs: Outputs) -> dict[str, Any]:
    found: dict[str, Any] = {"why": [], "effects": None, "partings": None}
    if isinstance(results, Comparison):
        found["why"] = results.why
        if results.sample.blocks and len(effects := results.effects):
            outputs.write("effects.csv", exports.to_csv(effects))
            found["effects"] = effects_text.table(results.summary, effects)
            found["examples"] = list(_examples(results, replays))
        if results.explicable and len(results.kinds):
            found["partings"] = tables.kinds(results.kinds)
    return found


def write_report(results: Results, folder: Path | None = None) -> None:
    summary = results.summary
    outputs = Outputs(folder or results.path)
    with reporting(*results.paths):
        outputs.write("standings.csv", exports.to_csv(summary.standings))
        outputs.write("pairs.csv", exports.to_csv(summary.pairs))
        outputs.write("summary.json", exports.summary_json(summary))
        svgs = write_plots(outputs, worth_drawing(summary))
        replays = telling_games(results)
        page = report_page(
            summary,
            svgs,
            replays,
            explanation=explanation_of(results, replays, outputs),
            troubles=results.troubles_with(partial(embed_game, results, replays)),
            commands=[
                verify_command(path.name if results.paths[1:] else ".") for path in results.paths
            ],
            thinking=results.thinking_table,
        )
        outputs.write("report.html", page)
