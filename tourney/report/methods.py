"""A run's methods, as a paragraph for a paper."""

from tourney.analysis.summary import Summary
from tourney.report.numerals import counted, listed
from tourney.report.verdict import seeds_of
from tourney.tournament.schedule import Schedule


def _schedule(summary: Summary) -> str:
    manifest = summary.manifest
    config = manifest.config
    schedule = Schedule.of(manifest)
    first, *others = manifest.labels
    if schedule.against_field:
        return f"{first} and {others[0]} took the same seats in turn, against the others."
    if config.challenger or config.seat_by_seat:
        return f"{config.challenger or first} sat alone among copies of each other entrant."
    turns = f"The {schedule.lineups:,} line-ups took turns, and count alike."
    return turns if schedule.lineups > 1 else ""


USUAL_INFERENCE = (
    "Intervals are 95% intervals by Student's t, stratified by line-up, with "
    "Satterthwaite's degrees of freedom. Those of rates are widened near their bounds. "
    "Pairwise tests and rank ranges have Holm's correction."
)


def methods(summary: Summary, inference: str = USUAL_INFERENCE, sampled: int = 0) -> str:
    """`sampled` is the number of blocks that any effects are from."""
    manifest = summary.manifest
    config = manifest.config
    versions = {run.versions.get("rummy-tourney", "?") for run in summary.runs}
    settings = ", ".join(f"{key} = {value}" for key, value in manifest.rules if key != "preset")
    measure = "share of games won" if config.by == "wins" else "mean score per seat and game"
    faults = int(summary.standings["faults"].sum())
    deaths = int(summary.standings["deaths"].sum())
    seeds = "" if config.confidential else f", from {seeds_of(summary)}"
    sentences = [
        f"Games of Rummy Cube were played with Rummy Tourney {listed(sorted(versions))} (play "
        f"version {manifest.play_version}), under the {manifest.rules.preset} rules ({settings}).",
        f"The entrants were {listed(manifest.labels, len(manifest.labels))}.",
        f"There were {counted(summary.games, 'game')} of {counted(config.rounds, 'round')} at "
        f"{config.players} seats, in {counted(summary.blocks, 'block')}"
        f"{seeds}.",
        "In a block, one line-up plays the same deals in every rotation of the seats.",
        _schedule(summary),
        f"Each seat had {config.clock:g} s of CPU time for a game." if config.clock else "",
        f"The measure is the {measure}, and the block is the unit of analysis.",
        inference,
        f"Games with faults were kept, and there were {counted(faults, 'fault')}."
        if faults
        else "",
        f"Strategies' processes died {counted(deaths, 'time')}, and were started again."
        if deaths
        else "",
        f"Effects are from handing the seat over in the first {counted(sampled, 'block')}."
        if sampled
        else "",
    ]
    return " ".join(filter(None, sentences))
