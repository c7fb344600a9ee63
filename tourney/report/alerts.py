"""What the reader must know before the standings: missing games, damage and faults."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from tourney.analysis.summary import Summary
from tourney.failures import REPEAT_ADVICE
from tourney.report.commands import command
from tourney.report.numerals import counted
from tourney.report.terminal import say
from tourney.report.verdict import rows
from tourney.tabletop.rules import Rules


@dataclass(frozen=True)
class Trouble:
    text: str
    detail: str = ""
    address: str = ""
    """Of the turn that it is about, in a game that the page carries."""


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


def fault_trouble(
    label: str,
    count: int,
    rules: Rules,
    first: Mapping[str, Any] | None,
    address: str = "",
    replay: str = "",
) -> Trouble:
    text = f"{label} had {counted(count, 'fault')}. {_FOLLOWS[rules.on_fault]}"
    if not first:
        return Trouble(text)
    if not first["position"]:
        text += " A fault in round_over changes no score."
    text += f" The first was in game {first['game']}, round {first['round']}, turn {first['turn']}:"
    position = first["position"] and f"Position: {first['position']}"
    return Trouble(text, "\n".join(filter(None, [first["traceback"], position, replay])), address)


def death_trouble(label: str, count: int, first: str = "") -> Trouble:
    how = f" The first time, it {first}." if first else ""
    return Trouble(
        f"{label} had {counted(count, 'process death')}.{how} A new process is told the game so "
        "far, so a death changes no score unless it happens twice in one turn."
    )


def troubles(
    summary: Summary,
    faults: pd.DataFrame,
    repeats: pd.DataFrame,
    deaths: pd.DataFrame,
    command_for: Callable[[Mapping[str, Any]], str],
    embed: Callable[[int, int, int], str] | None = None,
) -> list[Trouble]:
    """The tables have the first row of each strategy. `embed` puts a turn on a page."""
    found = []
    manifest = summary.manifest
    for row in rows(repeats):
        text = (
            f"The games of {row.strategy} do not repeat, so do not trust these results. In game "
            f"{row.game}, "
            f"round {row.round}, turn {row.turn} it laid {row.first}, and the next time "
            f"{row.again}. {REPEAT_ADVICE}"
        )
        found.append(Trouble(text))
    firsts = {fault.strategy: fault._asdict() for fault in rows(faults)}
    for row in rows(summary.standings[summary.standings["faults"] > 0]):
        address = replay = ""
        if first := firsts.get(row.strategy):
            address = embed(first["game"], first["round"], first["turn"]) if embed else ""
            replay = command_for(first)
        found.append(
            fault_trouble(row.strategy, row.faults, manifest.rules, first, address, replay)
        )
    causes = dict(zip(deaths["strategy"], deaths["cause"], strict=True))
    for row in rows(summary.standings[summary.standings["deaths"] > 0]):
        found.append(death_trouble(row.strategy, row.deaths, causes[row.strategy]))
    return found


def show_troubles(found: Sequence[Trouble], stderr: bool = False) -> None:
    for trouble in found:
        say(trouble.text, "bold red", stderr)
        say(f"{trouble.detail}\n" if trouble.detail else "", stderr=stderr)
