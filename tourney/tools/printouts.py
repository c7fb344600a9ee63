"""How the catalogue, a check and advice are shown."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from tourney.engine.solution import Solution
from tourney.engine.turn import Turn
from tourney.entrants.catalogue import Catalogue
from tourney.report.cautions import of_cut_lists, of_deaths
from tourney.report.numerals import counted, duration, listed
from tourney.report.terminal import say, show_table
from tourney.report.tiles import show_play, show_position

if TYPE_CHECKING:
    from tourney.tools.advice import Answer
    from tourney.tools.check import Check

_FIGURES = ["Moves", "Faults", "Deaths", "Penalised", "Completed", "Time a move"]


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
            *(
                f"{count:,}"
                for count in (table.players, table.games, table.moves, table.faults, table.deaths)
            ),
            *(f"{count / max(1, table.moves):.1%}" for count in (table.penalties, table.completed)),
            duration(table.seconds / max(1, table.moves)),
        ]
        for table in check.tables
    ]
    show_table(["Rules", "Seats", "Games", *_FIGURES], rows)
    say()
    if check.profile:
        rows = [
            [
                one.function,
                one.place,
                f"{one.calls_a_move:,.1f}",
                f"{one.total:.0%}",
                "" if one.own is None else f"{one.own:.0%}",
            ]
            for one in check.profile
        ]
        show_table(["Function", "Where", "Calls a move", "Time", "In itself"], rows, (0, 1))
        say(
            "\nTime includes all that a function calls. Profiling slows small functions the most.\n"
        )
    faulty = [(table, table.first_fault) for table in check.tables if table.first_fault]
    for table, fault in faulty[:1]:
        total = counted(sum(table.faults for table in check.tables), "fault")
        say(
            f"{total}. The first, under {table.preset} at {table.players} seats, was in this "
            "position:",
            "bold red",
        )
        say(f"{fault['position']}\n{fault['traceback']}\n")
    if causes := [table.first_death for table in check.tables if table.deaths]:
        deaths = sum(table.deaths for table in check.tables)
        say(f"{of_deaths(label, deaths, causes[0]).text}\n", "bold red")
    if check.difference and check.entrant.batched:
        say(f"Its play does not repeat. With one seed, under {check.difference}.", "bold red")
        say(
            "It keeps a memory across games, or its randomness has no seed. One object serves many "
            "games through play_many, so keep nothing on self, the class or the module. If it also "
            "has a play(), the two must agree, so both must take randomness from turn.rng.\n"
        )
    elif check.difference:
        say(f"Its play does not repeat. With one seed, under {check.difference}.", "bold red")
        say(
            "Look for state kept between games (on the class or module), the clock, a generator "
            "without a seed, or looping over a set of strings. If it cannot repeat, say so with "
            "`repeatable = False`.\n"
        )
    if cut := sum(table.cut_lists for table in check.tables):
        say(f"{of_cut_lists(label, cut, sum(table.moves for table in check.tables))}\n", "yellow")
    if not check.laid_any and not faulty:
        say("It never laid a tile. Does play() return its play?", "bold yellow")
    if check.passed:
        repeats = ", and its play repeats" if check.entrant.repeatable else ""
        say(f"{label} passes: no faults{repeats}.", "bold green")
    else:
        say(f"{label} fails the check.", "bold red")


def show_checks(checks: Sequence["Check"], next_step: str) -> None:
    """One table for many."""
    rows = []
    for check in checks:
        moves, faults, deaths, penalties, completed, seconds = (
            sum(getattr(table, name) for table in check.tables)
            for name in ("moves", "faults", "deaths", "penalties", "completed", "seconds")
        )
        shares = [f"{count / max(1, moves):.1%}" for count in (penalties, completed)]
        figures = [
            f"{moves:,}",
            f"{faults:,}",
            f"{deaths:,}",
            *shares,
            duration(seconds / max(1, moves)),
        ]
        rows.append(
            [check.entrant.label, check.finding, *(figures if moves else [""] * len(figures))]
        )
    show_table(["Strategy", "Check", *_FIGURES], rows, (0, 1))
    passed = sum(check.passed for check in checks)
    say(f"\n{passed} of {len(checks)} pass.", "bold green" if passed == len(checks) else "bold red")
    say(f"Next: {next_step}")


def show_advice(typed: Solution, turn: Turn, answers: Mapping[str, "Answer"]) -> None:
    show_position(typed)
    say(
        f"  others hold {listed(list(map(str, turn.opponents)))}, and the pool has {turn.pool_size}"
    )
    for label, answer in answers.items():
        say()
        if answer.fault:
            say(f"{label} faults:\n{answer.fault}", "bold red")
        elif answer.solution.laid:
            show_play(f"{label} lays", answer.solution)
        else:
            say(f"{label} {'lays' if typed.laid else 'can lay'} nothing.", "bold")
        if answer.penalty:
            say("  It takes the penalty for holding back.", "yellow")
        if answer.completed:
            say("  It laid less, and the engine completed its play.", "yellow")
