"""What a page shows of a run's effects."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tourney.effects import words
from tourney.effects.results import Explained
from tourney.effects.sums import typical_step
from tourney.errors import InputError
from tourney.report import exports
from tourney.report.game_record import Replays
from tourney.report.verdict import rows
from tourney.results.replay import stored_turn
from tourney.results.run_report import embed_game
from tourney.store.outputs import Outputs

EXAMPLES = 2  # Kinds of decision that are drawn.


def _examples(results: Explained, replays: Replays) -> Iterator[dict[str, Any]]:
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


def explanation_of(results: Explained, replays: Replays, outputs: Outputs) -> dict[str, Any]:
    """For effects.html. It also writes effects.csv."""
    found: dict[str, Any] = {
        "why": results.why,
        "effects": None,
        "whole": results.effects_add_up_to,
    }
    if results.sample.blocks and len(effects := results.effects):
        outputs.write("effects.csv", exports.to_csv(effects))
        found["effects"] = words.table(results.summary, effects)
        found["examples"] = list(_examples(results, replays))
    return found
