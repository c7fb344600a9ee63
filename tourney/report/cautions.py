"""What the reader must know beside the standings: missing games, faults and thin data."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tourney.analysis.pairs import FEWEST_DIFFERING
from tourney.analysis.standings import RANKED
from tourney.analysis.summary import Summary
from tourney.engine.legal_plays import LIMIT
from tourney.entrants.entrant import Entrant
from tourney.failures import REPEAT_ADVICE
from tourney.report.content import Caution, Watch
from tourney.report.numerals import counted, listed, rows
from tourney.tabletop.rules import Rules

CLOCKED = "These games had a clock, so they cannot be repeated exactly, and were not spot-checked."
_FOLLOWS = {
    "forfeit": "A fault in a turn forfeits the round, and the games count.",
    "pass": "Those turns laid nothing, and the games count.",
}


def mild(*texts: str) -> list[Caution]:
    return [Caution(text, grave=False) for text in texts if text]


def of_repeating(clock: float | None, entrants: Iterable[Entrant]) -> str:
    """Why the games cannot be played again, if so."""
    labels = list(dict.fromkeys(one.label for one in entrants if not one.repeatable))
    if clock or not labels:
        return CLOCKED if clock else ""
    return (
        f"By their own word, the games of {listed(labels, 6)} do not repeat. Each turn was asked "
        "once, and again only after an error that was no illegal play. `verify` holds the scores "
        "against the stored moves."
    )


def of_skill(removed: float) -> str:
    return (
        f"Skill is the score less the luck of the draw. That removed {removed:.0%} of the variance "
        "between blocks. Its intervals also allow for rare large steps, which weigh most in a "
        "short run."
    )


def skill_would_save(removed: float, way: str) -> str:
    if removed < 0.2:
        return f"--by skill would save little here: it removes {removed:.0%} of the variance."
    times = float(f"{1 / max(0.01, 1 - removed):.2g}")
    return (
        f"Skill would remove about {removed:.0%} of the variance, so a long run would need up to "
        f"{times:g} times fewer games. {way}."
    )


def of_faults(
    label: str,
    count: int,
    rules: Rules,
    first: Mapping[str, Any] | None = None,
    watch: Watch | None = None,
) -> Caution:
    """The command of `watch` leads to the `first`."""
    text = f"{label} had {counted(count, 'fault')}. {_FOLLOWS[rules.on_fault]}"
    if not (first and watch):
        return Caution(text)
    if not first["position"]:
        text += " A fault in round_over changes no score."
    detail = [
        f"The first was in game {first['game']}, round {first['round']}, turn {first['turn']}:",
        first["traceback"],
        first["position"] and f"Position: {first['position']}",
        watch.command,
    ]
    return Caution(text, "\n".join(filter(None, detail)), replace(watch, command=""))


def of_cut_lists(label: str, count: int, moves: int) -> str:
    return (
        f"In {count:,} of its {counted(moves, 'move')}, {label} read `turn.plays()` to its default "
        f"limit of {LIMIT:,}, and more plays remained. It saw only the largest, unless it asked "
        "for the `smallest_first`. A `limit` of its own ends this note."
    )


def of_deaths(label: str, count: int, first: str = "") -> Caution:
    how = f" The first time, it {first}." if first else ""
    return Caution(
        f"{label} had {counted(count, 'process death')}.{how} A new process is told the game so "
        "far, so a death changes no score unless it happens twice in one turn."
    )


def of_repeats(row: Any) -> Caution:
    return Caution(
        f"The games of {row.strategy} do not repeat, so do not trust these results. In game "
        f"{row.game}, round {row.round}, turn {row.turn} it laid {row.first}, and the next time "
        f"{row.again}. {REPEAT_ADVICE}"
    )


def of_extensions(earlier: Sequence[int]) -> str:
    sizes = listed([f"{games:,}" for games in earlier] or [""])
    return sizes and (
        f"It was first planned with {sizes} games. Its intervals are therefore sequential, and "
        "wider, so that playing on until somebody wins does not make a winner."
    )


def of_figures(summary: Summary) -> Iterator[str]:
    """Only what follows from the seed."""
    manifest = summary.manifest
    if repeating := of_repeating(manifest.config.clock, manifest.entrants):
        yield repeating
    if manifest.config.by == "skill" and summary.blocks > 2:
        yield of_skill(summary.luck_removed)
    if manifest.config.earlier_games and not manifest.is_sequential:
        yield of_extensions(manifest.config.earlier_games)
    for one in manifest.entrants:
        if one.source.ignored:
            yield (
                f"Git ignores {listed(one.source.ignored, 4)}, so {one.label} plays with what is "
                "on the disk today, and a change there does not show."
            )
    if summary.blocks == 1:
        yield "Only one block was played, which is too few for any test."
    elif summary.games:
        yield from _of_thin_data(summary)


def _of_thin_data(summary: Summary) -> Iterator[str]:
    labels = summary.manifest.labels
    played = summary.standings.set_index("strategy")
    _, low, high = (played[name] for name in RANKED[summary.manifest.config.by])
    if absent := [label for label in labels if label not in played.index]:
        yield f"There are no games of {listed(absent)}, so the other figures leave them out."
    if single := list(played.index[played["ci_high"] == math.inf]):
        yield f"There is only one block of {listed(single)}, which is too few for any test."
    if len(played) > 1 and (steady := list(played.index[low == high])):
        yield (
            f"The score never varied between blocks for {listed(steady)}, so the interval has no "
            "width. Do not read it as certainty."
        )
    if held := [row for row in rows(summary.habits) if row.completed]:
        shares = [f"{row.completed:.1%} of {row.strategy}'s" for row in held]
        yield f"Nobody may hold back, so the engine completed plays: {listed(shares, 6)}."
    pairs = summary.pairs
    names = pairs["a"].astype(str) + " vs " + pairs["b"].astype(str)
    # With two entrants, the verdict says these.
    if len(labels) > 2 and not summary.manifest.is_sequential:
        if alike := list(names[pairs["differing_blocks"] == 0]):
            yield (
                f"The results were level in every block for {listed(alike, 4)}. If they are meant "
                "to differ, check their parameters."
            )
        if thin := list(names[(pairs["differing_blocks"] > 0) & ~pairs["trusted"]]):
            yield (
                f"Fewer than {FEWEST_DIFFERING} blocks differ for {listed(thin, 4)}, so do not "
                "trust their head-to-head figures."
            )
    if (unmet := math.comb(len(labels), 2) - len(pairs)) and not summary.manifest.subject:
        yield f"{counted(unmet, 'pair')} never met. A league ranks a large field from fewer games."
