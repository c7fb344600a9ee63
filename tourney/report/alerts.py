"""What the reader must know before the standings: missing games, damage and faults."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tourney.analysis.summary import Summary
from tourney.report.commands import command, replay_command
from tourney.report.numerals import counted
from tourney.report.verdict import rows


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


def troubles(
    summary: Summary, faults: pd.DataFrame, damage: Iterable[str], folder: Path
) -> list[Trouble]:
    """`faults` has the first fault of each strategy."""
    found = [Trouble(damaged(message, folder)) for message in damage]
    if not summary.finished:
        found.append(Trouble(unfinished(summary.games, summary.planned_games, folder)))
    firsts = {fault.strategy: fault for fault in rows(faults)}
    for row in rows(summary.standings[summary.standings["faults"] > 0]):
        text, detail = (
            f"{row.strategy} had {counted(row.faults, 'fault')}. Those turns laid nothing, and "
            "the games count.",
            "",
        )
        if first := firsts.get(row.strategy):
            text += f" The first was in game {first.game}, round {first.round}, turn {first.turn}:"
            detail = (
                f"{first.traceback}\n"
                f"{replay_command(folder, first.game, summary.manifest.config.record_moves)}"
            )
        found.append(Trouble(text, detail))
    return found
