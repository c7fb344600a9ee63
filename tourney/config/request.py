"""A tournament's config: the keys of a TOML file, which are also the options of `tourney run`."""

import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, Field

from tourney.errors import InputError, at
from tourney.messages import nearby, notify, quoted
from tourney.plugins.catalogue import Catalogue, bundled_folder, user_path
from tourney.plugins.roster import Roster
from tourney.plugins.spec import plain
from tourney.spelling import fold, nearest, spelt_as
from tourney.tabletop.rules import Rules
from tourney.tabletop.validation import WHOLE, respell, validate
from tourney.toml_file import read_toml
from tourney.tournament.manifest import Manifest, Measure, Settings

MAX_GAMES = 10**12
MAX_ROUNDS = 1_000
MAX_WORKERS = 10_000


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [value]


def _text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _trimmed(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value


def is_random(seed: Any) -> bool:
    return isinstance(seed, str) and fold(seed) == "random"


def _drawn(seed: Any) -> Any:
    return secrets.randbits(63) if is_random(seed) else seed


def _percent(margin: Any) -> Any:
    with suppress(ValueError):
        if isinstance(margin, str) and margin.strip().endswith("%"):
            return float(margin.strip()[:-1]) / 100
    return margin


def margin_for(by: Measure, given: float | None, usual_points: float) -> float:
    """Points a game, or a share of games won."""
    if by == "wins" and given is not None and given >= 1:
        raise InputError(
            f"margin: by wins it is a share of the games, so write {given / 100:g} or {given:g}%"
        )
    return given if given is not None else 0.01 if by == "wins" else usual_points


Margin = Annotated[float, Field(ge=0, le=1e6), BeforeValidator(_percent)]
Text = Annotated[str, Field(min_length=1), BeforeValidator(_text)]
Switch = Annotated[bool, BeforeValidator(_trimmed)]


Specs = Annotated[list[Any], BeforeValidator(_listed)]
Games = Annotated[int, Field(ge=1, le=MAX_GAMES), WHOLE]
Players = Annotated[int, Field(ge=2, le=4), WHOLE]


class CommonKeys(BaseModel, frozen=True):
    strategies: Specs = []
    rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS), WHOLE] = 4
    seed: Annotated[int, Field(ge=0, le=2**63 - 1), WHOLE, BeforeValidator(_drawn)] = 0
    by: Measure = "points"
    rules: Any = "rummy-cube"
    plugins: Annotated[list[Text], BeforeValidator(_listed)] = []
    workers: Annotated[int, Field(ge=0, le=MAX_WORKERS), WHOLE] | None = None
    address: Text | None = None
    move_seconds: Annotated[float, Field(gt=0, le=1e9)] = 30


class Config(CommonKeys, frozen=True):
    games: Games = 1000
    players: Players | None = None
    challenger: Text | None = None
    out: Text | None = None
    strict: Switch = False
    record_moves: Switch = True


class LeagueConfig(CommonKeys, frozen=True):
    """A key that is not given keeps the value that the league has."""

    panel: Specs = []
    drop: Annotated[list[Text], BeforeValidator(_listed)] = []
    final: Annotated[int, Field(ge=0, le=32), WHOLE] | None = None
    players: Annotated[list[Players], Field(min_length=1), BeforeValidator(_listed)] | None = None
    margin: Margin | None = None
    max_games: Games | None = None
    minutes: Annotated[float, Field(ge=0, le=1e7)] | None = None


Keys = TypeVar("Keys", bound=CommonKeys)


@dataclass(frozen=True)
class Request(Generic[Keys]):
    """A config, and for each key the file that it came from, if any."""

    config: Keys
    file: Path | None
    from_file: frozenset[str]
    written: Mapping[str, Any]
    """The keys that were given at all, with their values as they were given."""

    def place(self, key: str) -> str:
        return f"{self.file}: {key}" if key.partition("[")[0] in self.from_file else key

    def base(self, key: str) -> Path | None:
        """What the key's relative paths start from, if not the working folder."""
        return self.file.resolve().parent if self.file and key in self.from_file else None

    @property
    def out(self: "Request[Config]") -> Path | None:
        return (
            None
            if self.config.out is None
            else nearby(user_path(self.config.out, self.base("out")))
        )

    @property
    def plugins(self) -> list[Path]:
        return [user_path(plugin, self.base("plugins")) for plugin in self.config.plugins]

    def roster(self) -> Roster:
        """A roster with the config's strategies entered."""
        with at(self.file if "plugins" in self.from_file else None):
            roster = Roster(Catalogue(self.plugins, self.config.move_seconds))
        if self.plugins and self.file == bundled_folder("configs") / "default.toml":
            if len(barren := roster.catalogue.barren()) == len(self.plugins):
                roster.catalogue.report_oddities(barren=False)
                raise InputError(f"plugins: {' '.join(barren)}")
            notify(
                "--plugins only says where strategies are. To enter them, add -s NAME or a pattern."
            )
        for number, given in enumerate(self.config.strategies):
            with at(
                self.place(f"strategies[{number}]") if "strategies" in self.from_file else None
            ):
                roster.enter(given, self.base("strategies"))
        return roster

    def manifest(self: "Request[Config]", roster: Roster, **changes: Any) -> Manifest:
        """The run that this asks for. Whatever can be wrong with it is found by now."""
        config, labels = self.config, [entrant.label for entrant in roster.entrants]
        if not labels:
            raise InputError(
                f"{self.file or 'strategies'}: no strategies are entered. List some, or give -s "
                "NAME."
            )
        settings = config.model_dump(include=set(Settings.model_fields))
        settings["players"] = config.players or min(4, max(2, len(labels)))
        settings["plugins"] = [str(plugin) for plugin in roster.catalogue.plugins]
        if config.challenger is not None:
            with at(self.place("challenger")):
                settings["challenger"] = _challenger(config.challenger, roster)

        roster.catalogue.report_oddities()
        return Manifest(
            config=Settings(**settings | changes),
            rules=Rules.of(config.rules),
            entrants=roster.entrants,
        )


def _challenger(wanted: str, roster: Roster) -> str:
    if len(roster.entrants) < 2:
        raise InputError("a challenger needs at least one other entrant")
    labels = [entrant.label for entrant in roster.entrants]
    by_name = [entrant.label for entrant in roster.entrants if fold(entrant.name) == fold(wanted)]
    return (
        by_name[0]
        if len(by_name) == 1 and wanted not in labels
        else spelt_as(wanted, labels, "entrant")
    )


def find_config(given: str) -> Path:
    """A file, or the bundled config of that name."""
    path = user_path(given)
    if path.exists() and not path.is_dir():
        return Path(given) if Path(given).exists() else path
    bundled = {config.stem: config for config in sorted(bundled_folder("configs").glob("*.toml"))}
    for name, config in bundled.items():
        if fold(name) == fold(given):
            return config
    beside = [
        str(Path(given).parent / config.name) for config in sorted(path.parent.glob("*.toml"))
    ]
    raise InputError(
        f"no config file or bundled config {quoted(given)}. {nearest(given, [*beside, *bundled])}"
    )


def _checked(given: Mapping[str, Any], model: type[CommonKeys]) -> dict[str, Any]:
    values = respell(model, given, "key")
    rules = validate(model, values, "key").rules
    # In TOML, every line below a table's heading belongs to that table.
    for key in rules if isinstance(rules, Mapping) else ():
        if fold(str(key)) in map(fold, model.model_fields):
            raise InputError(f"rules: {key} belongs above [rules], since it is not a rule")
    Rules.of(rules)
    return values


def request(config: str | os.PathLike[str] | None, options: Mapping[str, Any]) -> Request[Config]:
    return request_for(Config, config, options)


def request_for(
    model: type[Keys], config: str | os.PathLike[str] | None, options: Mapping[str, Any]
) -> Request[Keys]:
    """The config file, or bundled config, with the options that are not None put over it."""
    given = _checked(
        {key: plain(value) for key, value in options.items() if value is not None}, model
    )
    file = None if config is None else find_config(os.fspath(config))
    with at(file):
        written = _checked(read_toml(file), model) if file else {}
    if isinstance(given.get("rules"), str) and isinstance(written.get("rules"), Mapping):
        # --rules changes the preset, and the file's own settings still apply on top of it.
        given["rules"] = respell(Rules, written["rules"], "setting") | {"preset": given["rules"]}
    merged = validate(model, written | given, "key")
    if merged.address and merged.workers == 0:
        raise InputError(
            "workers = 0 plays in this process, so it cannot go with an address. Give one of them."
        )
    return Request(merged, file, frozenset(written.keys() - given.keys()), written | given)
