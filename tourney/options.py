"""How an option is declared, and the options that several commands share.

One declaration makes a flag, a config key, a keyword and, if it says so, a stored setting.
This imports nothing heavy, since `tourney --help` is made from it.
"""

import inspect
import os
import re
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypedDict, TypeVar, get_args

from tourney.spelling import fold

if TYPE_CHECKING:
    from tourney.entrants.roster import StrategyLike
    from tourney.tabletop.rules import RulesLike

MOVE_SECONDS = 30
CONCURRENCY = 16
MAX_GAMES = 10**12
PathLike = str | os.PathLike[str]
Count = int | float | str | None  # 10_000, 1e4 and "10000" are all fine.
Specs: TypeAlias = "Sequence[StrategyLike] | StrategyLike | None"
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
    stored: bool | tuple[Any, ...] = False
    """Whether a folder keeps it, or else the only values that it keeps."""
    fixed: bool = False
    """Whether a folder must keep the value that it was founded with."""
    group: str = ""
    """Its heading in `--help`, unless everybody needs it."""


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


def games_option(help: str, default: int | None = None, least: int = 1, **more: Any) -> Option:
    return Option(help, default=default, least=least, most=MAX_GAMES, **more)


def specs_option(help: str, *flags: str) -> Option:
    return Option(help, "SPEC", Any, many=True, flags=flags)


Texts = Sequence[str] | str | None
MEASURES = ("points", "wins", "skill")
BY = Option("What counts.", "|".join(MEASURES), MEASURES, "points", stored=True)
_limit = partial(Option, stored=True, group="Limits on strategies")
_slow = partial(Option, group="Slow entrants")
PLAYOUTS = _slow(
    "For each figure that skill is made of.", default=32, least=1, most=1024, stored=True
)
_worker = partial(Option, group="Workers and clusters")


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
        Count,
        _limit("The longest that one move may take.", "N", float, MOVE_SECONDS, above=0, most=1e9),
    ]
    # Only the sandbox is stored, since the others change nothing that matters later.
    isolation: Annotated[
        str | None,
        _limit(
            "Where users' code runs.",
            "none|process|sandbox",
            ("none", "process", "sandbox"),
            stored=("sandbox",),
        ),
    ]
    memory: Annotated[
        Count, _limit("The most for one entrant, such as 500MB.", "SIZE", least=1, read=_bytes)
    ]


class ClockOptions(TypedDict, total=False):
    clock: Annotated[
        Count,
        _limit(
            "CPU seconds for each seat in each game.",
            "SECONDS",
            float,
            above=0,
            most=1e9,
            fixed=True,
        ),
    ]


class CallOptions(TypedDict, total=False):
    """Keywords of a job's function that are neither flags nor keys."""

    report: Annotated[bool, None]
    progress: Annotated[bool, None]
    on_results: Annotated[Callable[[Any], None] | None, None]


class WorkerOptions(TypedDict, total=False):
    workers: Annotated[
        Count,
        _worker(
            "Ray workers: by default one a core, once that pays. 0 for none.", least=0, most=10_000
        ),
    ]
    address: Annotated[str | None, _worker("Join a running Ray cluster.", "HOST:PORT", str)]
    worker_cpus: Annotated[
        Count, _worker("CPUs for each worker.", kind=float, default=1, least=0.001, most=10_000)
    ]
    worker_gpus: Annotated[
        Count,
        _worker("GPUs for each worker, such as 0.5.", kind=float, default=0, least=0, most=1_000),
    ]
    worker_memory: Annotated[
        Count, _worker("What Ray sets aside for each worker.", "SIZE", least=1, read=_bytes)
    ]


class CallingOptions(TypedDict, total=False):
    concurrency: Annotated[
        Count,
        _slow(
            "The most calls of an async entrant at once.", default=CONCURRENCY, least=1, most=1_000
        ),
    ]
    max_calls: Annotated[
        Count, _slow("The most calls of each entrant that does not repeat.", least=1, most=10**15)
    ]


class MeasureOptions(TypedDict, total=False):
    by: Annotated[str | None, BY]
    playouts: Annotated[Count, PLAYOUTS]


class GameOptions(ClockOptions, LimitOptions, PluginOptions, RuleOptions, total=False):
    """Those of every command that deals new games."""

    rounds: Annotated[
        Count, Option("Rounds in a game.", default=4, least=1, most=1_000, stored=True, fixed=True)
    ]
    seed: Annotated[
        Count,
        Option(
            "The same seed gives the same games. By default a new one.",
            least=0,
            most=2**63 - 1,
            read=_drawn,
            stored=True,
            fixed=True,
        ),
    ]


class PlayOptions(CallOptions, WorkerOptions, CallingOptions, GameOptions, total=False):
    """Those of every job."""


class SeatOptions(TypedDict, total=False):
    players: Annotated[
        Count, Option("Seats at the table, 2 to 4.", least=2, most=4, stored=True, fixed=True)
    ]


class TableOptions(SeatOptions, PlayOptions, total=False):
    strict: Annotated[bool | None, _limit("Stop at the first fault.", kind=bool, default=False)]


class RecordedOptions(TableOptions, MeasureOptions, total=False):
    """Those of the jobs that store their games as runs."""

    record_moves: Annotated[
        bool | None,
        Option("Store the plays, for replays.", kind=bool, default=True, stored=True, fixed=True),
    ]


class OutOptions(TypedDict, total=False):
    out: Annotated[
        PathLike | None, Option("The results' folder, by default one in ./reports.", "DIR", str)
    ]


class EntrantOptions(TypedDict, total=False):
    strategies: Annotated[
        Specs, specs_option("An entrant, or a pattern of files.", "--strategy", "-s")
    ]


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


class TournamentOptions(RecordedOptions, EntrantOptions, total=False):
    games: Annotated[Count, games_option("Games, rounded up to whole blocks.", 1000, stored=True)]
    challenger: Annotated[
        str | None,
        Option("This entrant plays each of the others.", "NAME", str, stored=True, fixed=True),
    ]


class EffectOptions(TypedDict, total=False):
    effects: Annotated[
        bool | None,
        Option(
            "Find out which decisions made the difference.", kind=bool, default=True, stored=True
        ),
    ]


def declared(options: type) -> dict[str, Option]:
    every = {name: get_args(hint)[1] for name, hint in options.__annotations__.items()}
    return {name: option for name, option in every.items() if option}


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
