"""How the catalogue, a check and a search are shown."""

from dataclasses import astuple
from typing import TYPE_CHECKING

from tourney.messages import nearby
from tourney.plugins.catalogue import Catalogue
from tourney.report.commands import command, plugin_options
from tourney.report.numerals import UNITS, counted, duration
from tourney.report.terminal import say, show_table

if TYPE_CHECKING:
    from tourney.workflows.check import Check
    from tourney.workflows.tune.tune import Tuning


def show_catalogue(catalogue: Catalogue) -> None:
    for _, found in sorted(catalogue.named.items()):
        say(f"{found.name}  ({found.origin})", "bold")
        for line in filter(None, [found.summary]):
            say(f"    {line}")
        for line in found.parameters:
            say(f"    {line}", "cyan")
    catalogue.report_oddities()


def show_check(check: "Check", lines: bool = False) -> None:
    label = check.entrant.label
    if lines:
        say("\n".join([*check.lines, ""]) or f"{label} is no program, and exchanged no lines.\n")
    if check.stopped:
        say(f"{check.stopped}\n{label} fails the check.\n", "bold red")
        return
    say(f"{label} against most-tiles\n", "bold")
    rows = [
        [
            table.preset,
            *(f"{count:,}" for count in (table.players, table.games, table.moves, table.faults)),
            *(f"{count / max(1, table.moves):.1%}" for count in (table.penalties, table.completed)),
            duration(table.seconds / max(1, table.moves)),
        ]
        for table in check.tables
    ]
    show_table(
        ["Rules", "Seats", "Games", "Moves", "Faults", "Penalised", "Completed", "Time a move"],
        rows,
    )
    say()
    faulty = [(table, table.first_fault) for table in check.tables if table.first_fault]
    for table, fault in faulty[:1]:
        total = counted(sum(table.faults for table in check.tables), "fault")
        say(
            f"{total}. The first, under {table.preset} at {table.players} seats, was in this "
            "position:",
            "bold red",
        )
        say(f"{fault['position']}\n{fault['traceback']}\n")
    if check.difference:
        say(f"Its play does not repeat. With one seed, under {check.difference}.", "bold red")
        cause = "It uses the global random generator. Use turn.rng instead."
        others = (
            "Look for state kept between games (on the class or module), the clock, or looping "
            "over a set of strings."
        )
        say(f"{cause if check.uses_global_random else others}\n")
    elif check.uses_global_random:
        say(
            "It uses the global random generator, though no play was seen to depend on it. Use "
            "turn.rng.",
            "yellow",
        )
    if not check.laid_any and not faulty:
        say("It never laid a tile. Does play() return its play?", "bold yellow")
    if check.passed:
        say(f"{label} passes: no faults, and its play repeats.", "bold green")
        words = ["compare", check.entrant.spec, "most-points", *plugin_options(check.plugins)]
        say(f"Next: {command(*words)}")
    else:
        say(f"{label} fails the check.", "bold red")


def show_tuning(tuning: "Tuning", against: str) -> None:
    if tuning.faults:
        say(
            f"There were {counted(tuning.faults, 'fault')} in the final games. `tourney check` "
            "shows the cause.",
            "bold red",
        )
    say(
        f"On {tuning.games:,} fresh games with {against}, the winner scores "
        f"{UNITS[tuning.by].own(*astuple(tuning.score))}."
    )
    say(
        "Less the starting parameters, on the same deals: "
        f"{UNITS[tuning.by].gap(*astuple(tuning.gain))}."
    )
    say(
        "That is a real gain."
        if tuning.improved
        else "No gain is shown over the starting parameters.",
        "bold",
    )
    say(f"\nSPEC:  {tuning.spec}\nPlots: {nearby(tuning.path) / 'plots'}")
