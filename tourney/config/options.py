"""Every option, declared once. Each is a flag, a config key and a keyword.

This imports nothing heavy, since `tourney --help` is made from it.
"""

import inspect
import os
import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, TypeVar, get_args

from tourney.spelling import fold

if TYPE_CHECKING:
    from tourney.entrants.roster import StrategyLike
    from tourney.tabletop.rules import RulesLike

    Specs = Sequence[StrategyLike] | StrategyLike | None

MAX_GAMES = 10**12
PathLike = str | os.PathLike[str]
Count = int | float | str | None  # 10_000, 1e4 and "10000" are all fine.
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Option:
    """What `--help` says of an option, and which values it takes."""

    help: str
    """Empty for an option that has no flag."""
    metavar: str = "N"
    kind: Any = int
    """int, float, bool, str, a tuple of choices, or Any for what is checked where it is used."""
    default: Any = None
    least: float | None = None
    above: float | None = None
    most: float | None = None
    many: bool = False
    """It takes a list, and its flag may be repeated."""
    read: Callable[[Any], Any] | None = None
    """Turns a value as people write it into one of its `kind`."""
    flags: tuple[str, ...] = ()
    """By default there is one, made from its name."""
    same_as: str = ""
    """The option that this is only another name for."""


def is_random(seed: Any) -> bool:
    return isinstance(seed, str) and fold(seed) == "random"


def new_seed() -> int:
    return secrets.randbits(63)


def _drawn(seed: Any) -> Any:
    return new_seed() if is_random(seed) else seed


def _percent(margin: Any) -> Any:
    with suppress(ValueError):
        if isinstance(margin, str) and margin.strip().endswith("%"):
            return float(margin.strip()[:-1]) / 100
    return margin


def _bytes(size: Any) -> Any:
    if not (
        isinstance(size, str)
        and (found := re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*([kmgt])(i?)b?\s*", size.lower()))
    ):
        if isinstance(size, int | float) and size >= 10**6:
            return size
        raise ValueError("must be a size with its unit, such as 500MB or 2GB")
    return round(float(found[1]) * (1024 if found[3] else 1000) ** ("kmgt".index(found[2]) + 1))


def _games(help: str, default: int | None = None, least: int = 1, *flags: str) -> Option:
    return Option(help, default=default, least=least, most=MAX_GAMES, flags=flags)


def _specs(help: str, *flags: str) -> Option:
    return Option(help, "SPEC", Any, many=True, flags=flags)


Texts = Sequence[str] | str | None
ROUNDS = Option("Rounds in a game.", default=4, least=1, most=1_000)
PLAYERS = Option("Seats at the table, 2 to 4.", least=2, most=4)
SEED = Option(
    "The same seed gives the same games. By default a new one.",
    least=0,
    most=2**63 - 1,
    read=_drawn,
)


class RuleOptions(TypedDict, total=False):
    rules: Annotated[
        "RulesLike | None", Option("The preset.", "rummy-cube|must-lay|classic", Any, "rummy-cube")
    ]
    rule: Annotated[
        Texts | Mapping[str, Any], Option("One rule setting.", "KEY=VALUE", Any, many=True)
    ]


class PluginOptions(TypedDict, total=False):
    plugins: Annotated[
        Sequence[PathLike] | PathLike | None,
        Option("A file or folder of strategies.", "PATH", str, many=True),
    ]


class LimitOptions(TypedDict, total=False):
    move_seconds: Annotated[
        Count, Option("The longest that one move may take.", "N", float, 30, above=0, most=1e9)
    ]
    isolation: Annotated[
        str | None,
        Option("Where users' code runs.", "none|process|sandbox", ("none", "process", "sandbox")),
    ]
    memory: Annotated[
        Count, Option("The most for one entrant, such as 500MB.", "SIZE", least=1, read=_bytes)
    ]
    clock: Annotated[
        Count,
        Option("CPU seconds for each seat in each game.", "SECONDS", float, above=0, most=1e9),
    ]


class WorkerOptions(LimitOptions, total=False):
    workers: Annotated[
        Count,
        Option(
            "Ray workers: by default one a core, once that pays. 0 for none.", least=0, most=10_000
        ),
    ]
    address: Annotated[str | None, Option("Join a running Ray cluster.", "HOST:PORT", str)]
    worker_cpus: Annotated[
        Count, Option("CPUs for each worker.", kind=float, default=1, least=0.001, most=10_000)
    ]
    worker_gpus: Annotated[
        Count,
        Option("GPUs for each worker, such as 0.5.", kind=float, default=0, least=0, most=1_000),
    ]
    worker_memory: Annotated[
        Count, Option("What Ray sets aside for each worker.", "SIZE", least=1, read=_bytes)
    ]


class PlayOptions(WorkerOptions, PluginOptions, RuleOptions, total=False):
    """Those of every command that plays games."""

    rounds: Annotated[Count, ROUNDS]
    seed: Annotated[Count, SEED]
    by: Annotated[str | None, Option("What counts.", "points|wins", ("points", "wins"), "points")]


class TableOptions(PlayOptions, total=False):
    players: Annotated[Count, PLAYERS]
    strict: Annotated[bool | None, Option("Stop at the first fault.", kind=bool, default=False)]
    record_moves: Annotated[
        bool | None, Option("Store the plays, for replays.", kind=bool, default=True)
    ]


class OutOptions(TypedDict, total=False):
    out: Annotated[
        PathLike | None, Option("The results' folder, by default one in ./reports.", "DIR", str)
    ]


class EntrantOptions(TypedDict, total=False):
    strategies: Annotated["Specs", _specs("An entrant, or a pattern of files.", "--strategy", "-s")]


class MarginOptions(TypedDict, total=False):
    margin: Annotated[
        Count,
        Option(
            "What counts as equal: points a game, or a share of wins such as 1%.",
            "X",
            float,
            least=0,
            most=1e6,
            read=_percent,
        ),
    ]


class TournamentOptions(EntrantOptions, TableOptions, total=False):
    games: Annotated[Count, _games("Games, rounded up to whole blocks.", 1000)]
    challenger: Annotated[str | None, Option("This entrant plays each of the others.", "NAME", str)]


class RunOptions(TournamentOptions, OutOptions, total=False):
    pass


class GridOptions(TournamentOptions, total=False):
    vary: Annotated[
        Mapping[str, Any] | Texts,
        Option(
            "A rule setting, rules, players, rounds or LABEL.parameter.",
            "KEY=V1,V2",
            Any,
            many=True,
        ),
    ]


class EffectOptions(TypedDict, total=False):
    effects: Annotated[
        bool | None,
        Option("Find out which decisions made the difference.", kind=bool, default=True),
    ]


class ResumeOptions(WorkerOptions, EffectOptions, total=False):
    games: Annotated[Count, _games("Extend the run to this many games in all.")]


class CompareOptions(TableOptions, OutOptions, MarginOptions, EffectOptions, total=False):
    field: Annotated["Specs", _specs("Play against these, not each other.")]
    max_games: Annotated[
        Count, _games("Stop undecided here.", 200_000, 1, "--max-games", "--games")
    ]
    games: Annotated[Count, replace(_games(""), same_as="max_games")]
    fail_if: Annotated[
        Texts,
        Option(
            "Exit with status 3 for these verdicts, or for faults.", "worse,faults", str, many=True
        ),
    ]
    markdown: Annotated[
        PathLike | None, Option("Append the verdict and the table to this file.", "FILE", str)
    ]


class LeagueOptions(EntrantOptions, PlayOptions, MarginOptions, total=False):
    """An option that is not given keeps the value that the league has."""

    submissions: Annotated[
        PathLike | None, Option("A class's work, as its course site exports it.", "ZIP|DIR", str)
    ]
    layout: Annotated[
        str | None,
        Option(
            "How the export is laid out, such as '{name}_{id}/*'. Or a site's name.", "TEXT", str
        ),
    ]
    course_files: Annotated[
        PathLike | None, Option("Modules and data that every student may use.", "DIR", str)
    ]
    publish: Annotated[PathLike | None, Option("A folder for the public board.", "SITE", str)]
    panel: Annotated["Specs", _specs("An opponent that all are rated against.")]
    drop: Annotated[Texts, Option("An entrant or a student that leaves.", "LABEL", str, many=True)]
    final: Annotated[
        Count, Option("How many of the best meet each other.", default=6, least=0, most=32)
    ]
    players: Annotated[
        Sequence[Count] | Count, Option("A table size, by default 2.", least=2, most=4, many=True)
    ]
    max_games: Annotated[Count, _games("The most for an entrant, or a match of the final.", 2_048)]
    minutes: Annotated[
        Count, Option("Stop after this long. The next call goes on.", kind=float, least=0, most=1e7)
    ]


class TuneOptions(TableOptions, OutOptions, total=False):
    ranges: Annotated[
        Texts,
        Option(
            "Or KEY=A,B,C. By default, all declared ranges.",
            "KEY=LOW:HIGH",
            str,
            many=True,
            flags=("--range",),
        ),
    ]
    trials: Annotated[Count, Option("Sets of values to try.", default=30, least=1, most=10_000)]
    games: Annotated[Count, _games("Games in each trial.", 1000)]
    final_games: Annotated[Count, _games("Games on fresh deals, by default five trials'.", None, 8)]
    prune: Annotated[
        bool | None, Option("Stop trials that are clearly behind.", kind=bool, default=True)
    ]
    challenger: Annotated[str | None, Option("", kind=str)]
    """Has no effect, since the tuned strategy is the challenger."""


class SearchOptions(TuneOptions, total=False):
    """With the one that `tune` also takes by position."""

    against: Annotated["Specs", _specs("An opponent. All count alike.")]


class ExploitOptions(
    WorkerOptions, PluginOptions, RuleOptions, OutOptions, EffectOptions, total=False
):
    minutes: Annotated[
        Count,
        Option(
            "Learn for this long in all. By default 5, or 32,000 rounds.",
            kind=float,
            above=0,
            most=1e7,
        ),
    ]
    games: Annotated[
        Count, _games("Learn from this many games in all. One seed then gives one strategy.")
    ]
    final_games: Annotated[
        Count, _games("Games on fresh deals, by default a quarter as many.", None, 8)
    ]
    borrow: Annotated[
        "Specs", _specs("A bundled strategy whose play is one more choice. The first is favoured.")
    ]
    beliefs: Annotated[
        bool | None,
        Option("Also show it the chances that somebody goes out.", kind=bool, default=False),
    ]
    also: Annotated["Specs", _specs("One more opponent to learn against.")]
    rounds: Annotated[Count, ROUNDS]
    players: Annotated[Count, PLAYERS]
    seed: Annotated[Count, SEED]


class SittingOptions(PluginOptions, LimitOptions, RuleOptions, total=False):
    """For a person at the table."""

    rounds: Annotated[Count, ROUNDS]
    players: Annotated[Count, PLAYERS]
    seed: Annotated[Count, SEED]


class VerifyOptions(WorkerOptions, total=False):
    all: Annotated[bool | None, Option("Play every block, not a sample.", kind=bool, default=False)]


class CheckOptions(PluginOptions, LimitOptions, total=False):
    pass


class SolveOptions(RuleOptions, CheckOptions, total=False):
    ask: Annotated["Specs", _specs("Show what this strategy would play.")]


def declared(options: type) -> dict[str, Option]:
    return {name: get_args(hint)[1] for name, hint in options.__annotations__.items()}


def spelt_out(function: Callable[..., Any], keywords: Mapping[str, Any]) -> inspect.Signature:
    """A function's signature, with keywords of these types in the place of its `**options`."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    more = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint)
        for name, hint in keywords.items()
    ]
    return signature.replace(parameters=[*own, *more])


def takes(options: type) -> Callable[[Function], Function]:
    """Lets `help` and notebooks list a function's options. Editors read its annotation instead."""

    def listed(function: Function) -> Function:
        types = {name: get_args(hint)[0] for name, hint in options.__annotations__.items()}
        vars(function)["__signature__"] = spelt_out(function, types)
        return function

    return listed
