"""What the reader must know before the standings: missing games, damage and faults."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tourney.analysis.summary import Summary
from tourney.report.commands import command, replay_command
from tourney.report.numerals import counted
from tourney.report.verdict import rows

REPEAT_ADVICE = (
    "Deals are played more than once, so memory between games shows a strategy the other racks. "
    "Keep nothing on the class or module, and take randomness from turn.rng."
)


@dataclass(frozen=True)
class Trouble:
    text: str
    detail: str = ""


def unfinished(games: int, planned: int, folder: Path) -> str:
    return (
        f"This run is unfinished: it has {games:,} of {planned:,} games. To go on: "
        f"{command('resume', folder)}"
    )


def damaged(message: str, folder: Path) -> str:
    return f"{message}. To play its blocks again: {command('resume', folder)}"


_FOLLOWS = {
    "forfeit": "A fault in a turn forfeits the round, and the games count.",
    "pass": "Those turns laid nothing, and the games count.",
}


def troubles(
    summary: Summary,
    faults: pd.DataFrame,
    repeats: pd.DataFrame,
    damage: Iterable[str],
    folder: Path,
) -> list[Trouble]:
    """`faults` and `repeats` have the first row of each strategy."""
    found = [Trouble(damaged(message, folder)) for message in damage]
    manifest = summary.manifest
    if not summary.finished:
        found.append(Trouble(unfinished(summary.games, summary.planned_games, folder)))
    for row in rows(repeats):
        text = (
            f"The games of {row.strategy} do not repeat, so do not trust these results. In game "
            f"{row.game}, "
            f"round {row.round}, turn {row.turn} it laid {row.first}, and the next time "
            f"{row.again}. {REPEAT_ADVICE}"
        )
        found.append(Trouble(text))
    firsts = {fault.strategy: fault for fault in rows(faults)}
    for row in rows(summary.standings[summary.standings["faults"] > 0]):
        first = firsts.get(row.strategy)
        detail = ""
        text = (
            f"{row.strategy} had {counted(row.faults, 'fault')}. "
            f"{_FOLLOWS[manifest.rules.on_fault]}"
        )
        if first:
            text += " A fault in round_over changes no score." * (not first.position)
            text += f" The first was in game {first.game}, round {first.round}, turn {first.turn}:"
            position = f"\nPosition: {first.position}" if first.position else ""
            detail = (
                f"{first.traceback}{position}\n"
                f"{replay_command(folder, first.game, manifest.config.record_moves)}"
            )
        found.append(Trouble(text, detail))
    return found
