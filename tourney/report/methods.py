"""A job's methods, as a paragraph for a paper."""

from collections.abc import Sequence
from pathlib import Path

from tourney.entrants.entrant import Entrant
from tourney.report.commands import command
from tourney.report.content import Code, Part, Section, Table
from tourney.report.numerals import counted, listed
from tourney.report.privacy import without_paths
from tourney.report.verdict import seeds_of
from tourney.tabletop.rules import Rules
from tourney.tournament.manifest import Manifest, Record
from tourney.tournament.schedule import Schedule
from tourney.tournament.settings import Measure

_MEASURES = {
    "points": "mean score per seat and game",
    "wins": "share of games won",
    "skill": "mean score per seat and game less β times its luck, which is an advantage sum over "
    "playouts by fitted stand-ins, with β by least squares and a guard against unseen large steps",
}
SEQUENCE = "95% asymptotic confidence sequences (Waudby-Smith et al.), which hold at any length"


def design(records: Sequence[Record], rules: str, by: Measure, *sentences: str) -> str:
    versions = sorted({one.versions.get("rummy-tourney", "?") for one in records})
    start = (
        f"Games of Rummy Cube were played with Rummy Tourney {listed(versions)} (play version "
        f"{records[0].play_version}), under {rules}."
    )
    measure = (
        "In a block, one line-up plays the same deals in every rotation of the seats. The measure "
        f"is the {_MEASURES[by]}, and the block is the unit of analysis."
    )
    return " ".join(filter(None, [start, measure, *sentences]))


def rules_in_full(rules: Rules) -> str:
    settings = ", ".join(f"{key} = {value}" for key, value in rules if key != "preset")
    return f"the {rules.preset} rules ({settings})"


def inference(is_sequential: bool) -> str:
    kind = "95% intervals by Student's t, with Satterthwaite's degrees of freedom"
    return (
        f"Intervals are {SEQUENCE if is_sequential else kind}. Means are stratified by line-up, "
        "and the intervals of rates are widened near their bounds."
    )


def _schedule(manifest: Manifest) -> str:
    config = manifest.config
    schedule = Schedule.of(manifest)
    first, *others = manifest.labels
    if schedule.against_field:
        return f"{first} and {others[0]} took the same seats in turn, against the others."
    if config.challenger or config.seat_by_seat:
        return f"{config.challenger or first} sat alone among copies of each other entrant."
    turns = f"The {schedule.lineups:,} line-ups took turns, and count alike."
    return turns if schedule.lineups > 1 else ""


def of_tournament(manifests: Sequence[Manifest], games: int, *more: str) -> str:
    manifest = manifests[0]
    config = manifest.config
    seeds = "" if config.confidential else f", from {seeds_of(manifests)}"
    blocks = counted(Schedule.of(manifest).blocks_for(games), "block")
    return design(
        manifests,
        rules_in_full(manifest.rules),
        config.by,
        f"The entrants were {listed(manifest.labels, len(manifest.labels))}.",
        f"There were {counted(games, 'game')} of {counted(config.rounds, 'round')} at "
        f"{config.players} seats, in {blocks}{seeds}.",
        _schedule(manifest),
        f"Each seat had {config.clock:g} s of CPU time for a game." if config.clock else "",
        *more,
    )


def methods_section(
    text: str, entrants: Sequence[Entrant], folders: Sequence[str] = "."
) -> Section:
    """`folders` are those to verify."""
    sources = [
        [
            one.label,
            without_paths(f"{one.spec or one.name}, {one.origin}"),
            (one.source.sha256 or "")[:12],
            ", ".join(map(" ".join, one.libraries.items())),
        ]
        for one in entrants
    ]
    where = "In this folder" if len(folders) == 1 else "Beside the folders of these runs"
    parts: list[Part] = [
        text,
        Table(["Entrant", "From", "Source", "Libraries"], sources, minor=(2, 3)),
        f"{where}, this plays every game again from the stored strategies, and compares it:",
        *(Code(command("verify", Path(folder), "--all")) for folder in folders),
    ]
    return Section("Methods", parts, folded=True)
