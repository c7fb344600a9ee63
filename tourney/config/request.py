"""What one call asks for: a config file, with the options that were given put over it."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from tourney import options as options_module
from tourney.children.limits import Isolation, Limits
from tourney.children.sandbox import require_sandbox
from tourney.config.models import as_list, model_of
from tourney.entrants.catalogue import Catalogue
from tourney.entrants.entrant import Entrant
from tourney.entrants.file_trees import bundled_folder, user_path
from tourney.entrants.roster import Roster
from tourney.entrants.spec import plain
from tourney.errors import InputError, at
from tourney.messages import nearby, notify, quoted
from tourney.options import CONCURRENCY, PathLike, TournamentOptions, declared, is_random
from tourney.players.calls import Calls
from tourney.spelling import fold, nearest, spelt_as
from tourney.tabletop.rules import Rules, RulesLike
from tourney.tabletop.validation import respell, validate
from tourney.toml_file import read_toml
from tourney.tournament.manifest import Manifest
from tourney.tournament.settings import Measure, Settings


def usual_margin(by: Measure, points: float) -> float:
    return 0.01 if by == "wins" else points


def key_and_value(written: Any) -> tuple[str, str]:
    key, equals, value = str(written).partition("=")
    if not (equals and key.strip() and value.strip()):
        raise InputError(f"{quoted(written)} is not KEY=VALUE")
    value = value.strip()
    # Quotes around the whole are a shell's. Those around each of several values are not.
    return key.strip(), value[1:-1] if re.fullmatch(r"\"[^\"]*\"|'[^']*'", value) else value


def _rule_settings(written: Any) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    with at("rule"):
        for one in as_list(written):
            pairs = one if isinstance(one, Mapping) else dict([key_and_value(one)])
            for key, value in respell(Rules, pairs, "setting").items():
                if settings.setdefault(key, value) != value:
                    raise InputError(f"{key} is given twice. Remove one.")
    return settings


class Call(NamedTuple):
    report: bool = True
    progress: bool = True
    on_results: Callable[[Any], None] | None = None


@dataclass(frozen=True)
class Request:
    options: type
    config: Any
    """Each option as an attribute, checked, and with its default if it was not given."""
    file: Path | None
    from_file: frozenset[str]
    written: Mapping[str, Any]
    """The options that were given at all, with their values as they were given."""
    overriding: frozenset[str] = frozenset()
    """The options and the rule settings that the call itself gives."""
    call: Call = Call()  # noqa: RUF009

    def place(self, key: str) -> str:
        return f"{self.file}: {key}" if key.partition("[")[0] in self.from_file else key

    def base(self, key: str) -> Path | None:
        """What the key's relative paths start from, if not the working folder."""
        return self.file.resolve().parent if self.file and key in self.from_file else None

    def path(self, key: str) -> Path | None:
        given = getattr(self.config, key)
        return None if given is None else nearby(user_path(given, self.base(key)))

    @property
    def names_seed(self) -> bool:
        """If not, one has been drawn, and a folder that lives on keeps its own."""
        return "seed" in self.written and not is_random(self.written["seed"])

    def margin(self, by: Measure, usual_points: float) -> float:
        """Points a game, or a share of games won."""
        given: float | None = self.config.margin
        if given is None:
            return usual_margin(by, usual_points)
        with at(self.place("margin")):
            if by == "wins" and given >= 1:
                raise InputError(
                    f"by wins it is a share of the games, so write {given / 100:g} or {given:g}%"
                )
            if by != "wins" and "%" in str(self.written["margin"]):
                raise InputError(
                    "by points it is points a game, and no percentage. Leave out the %, or add "
                    "--by wins."
                )
        return given

    @cached_property
    def calls(self) -> Calls:
        """The one count of them that the whole command shares."""
        given = vars(self.config)
        return Calls(given.get("max_calls"), given.get("concurrency", CONCURRENCY))

    @property
    def plugins(self) -> list[Path]:
        return [user_path(plugin, self.base("plugins")) for plugin in self.config.plugins]

    def rule_settings(self, usual: RulesLike | None = None) -> dict[str, Any]:
        """The preset and the settings that are asked for, or else those of the `usual` rules."""
        rules = self.written.get("rules", usual or self.config.rules)
        if isinstance(rules, Rules):
            rules = {"preset": rules.preset, **rules.changes()}
        if not isinstance(rules, Mapping):
            with at(self.file if "rules" in self.from_file else None):
                rules = {"preset": Rules.of(rules).preset}
        with at(self.place("rules")):
            return respell(Rules, rules, "setting") | dict(self.written.get("rule", {}))

    def rules(self, usual: Rules | None = None) -> Rules:
        settings = self.rule_settings(usual)
        with at(self.file if self.from_file & {"rules", "rule"} else None):
            return Rules.of(settings)

    def stored(self, given_only: bool = False) -> dict[str, Any]:
        """The options that a folder keeps."""
        found = {}
        for key, option in declared(self.options).items():
            value = getattr(self.config, key)
            is_kept = option.stored is True or (option.stored and value in option.stored)
            if is_kept and value not in (None, []) and (key in self.written or not given_only):
                found[key] = value
        return found

    def limits(self, stored: BaseModel | None = None) -> Limits:
        """For looking through users' code. What is not given is as `stored`."""
        found = dict(self.config) | dict(stored or {})
        found |= {key: getattr(self.config, key) for key in self.written}
        if found["isolation"] == "sandbox":
            require_sandbox([Path.cwd(), *self.plugins])
        isolation: Isolation = "sandbox" if found["isolation"] == "sandbox" else "process"
        return Limits(isolation, found["move_seconds"], found["memory"], found.get("clock"))

    def roster(self, stored: BaseModel | None = None) -> Roster:
        """A roster with the config's strategies entered."""
        with at(self.file if "plugins" in self.from_file else None):
            roster = Roster(Catalogue(self.plugins, self.limits(stored)))
        if self.plugins and self.file == bundled_folder("configs") / "default.toml":
            if len(barren := roster.catalogue.barren()) == len(self.plugins):
                roster.catalogue.report_oddities(barren=False)
                raise InputError(f"plugins: {' '.join(barren)}")
            notify(
                "--plugins only says where strategies are. To enter them, add -s NAME or a pattern."
            )
        if "strategies" in self.written:
            self.enter(roster, "strategies")
        return roster

    def enter(self, roster: Roster, key: str, lenient: bool = False) -> None:
        """Enters the strategies that an option lists."""
        listed = getattr(self.config, key)
        roster.require_room(listed, self.base(key))
        for number, given in enumerate(listed):
            with at(self.place(f"{key}[{number}]") if key in self.from_file else None):
                roster.enter(given, self.base(key), lenient=lenient)

    def manifest(self, roster: Roster, **changes: Any) -> Manifest:
        """The run that this asks for. Whatever can be wrong with it is found by now."""
        rules = self.rules()
        config = self.run_settings(roster, **changes)
        return Manifest(config=config, rules=rules, entrants=roster.entrants)

    def run_settings(self, roster: Roster, **changes: Any) -> Settings:
        if not roster.entrants:
            place = self.file or "strategies"
            raise InputError(f"{place}: no strategies are entered. List some, or give -s NAME.")
        settings = self.stored()
        settings.setdefault("players", min(4, max(2, len(roster.entrants))))
        if "challenger" in settings:
            with at(self.place("challenger")):
                settings["challenger"] = challenger_among(settings["challenger"], roster.entrants)
        roster.catalogue.report_oddities()
        return Settings(**settings | changes)


def challenger_among(wanted: str, entrants: list[Entrant]) -> str:
    if len(entrants) < 2:
        raise InputError("a challenger needs at least one other entrant")
    labels = [entrant.label for entrant in entrants]
    by_name = [entrant.label for entrant in entrants if fold(entrant.name) == fold(wanted)]
    if len(by_name) == 1 and wanted not in labels:
        return by_name[0]
    return spelt_as(wanted, labels, "entrant")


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


def _checked(given: Mapping[str, Any], options: type) -> dict[str, Any]:
    model = model_of(options)
    values = respell(model, given, "key")
    validate(model, values, "key")
    for key, option in declared(options).items():
        if option.same_as and key in values:
            value = values.pop(key)
            if values.setdefault(option.same_as, value) != value:
                raise InputError(f"{key} is another name for {option.same_as}. Give one of them.")
    # In TOML, every line below a table's heading belongs to that table.
    for key in values["rules"] if isinstance(values.get("rules"), Mapping) else ():
        if fold(str(key)) in map(fold, model.model_fields):
            raise InputError(f"rules: {key} belongs above [rules], since it is not a rule")
    return values | ({"rule": _rule_settings(values["rule"])} if "rule" in values else {})


def _settings_in(rules: Any) -> set[str]:
    """Those that a value for `rules` fixes by name."""
    if isinstance(rules, Mapping):
        with at("rules"):
            return set(respell(Rules, rules, "setting"))
    return set(Rules.model_fields) if isinstance(rules, Rules) else set()


def request(
    config: PathLike | None, given: Mapping[str, Any], options: type = TournamentOptions
) -> Request:
    """The config file, or bundled config, with what is `given` and not None put over it."""
    model = model_of(options)
    given = {key: value for key, value in given.items() if value is not None}
    call = {
        key: given.pop(key) for key in given.keys() & Call._fields & options.__annotations__.keys()
    }
    given = _checked(plain(given), options)
    file = None if config is None else find_config(os.fspath(config))
    with at(file):
        stored = _checked(read_toml(file), options) if file else {}
        written = stored | given
        if isinstance(given.get("rules"), str) and isinstance(stored.get("rules"), Mapping):
            # --rules changes the preset, and the file's own settings still apply on top of it.
            settings = respell(Rules, stored["rules"], "setting")
            written["rules"] = settings | {"preset": given["rules"]}
    outright = _settings_in(given.get("rules")) | given.get("rule", {}).keys()
    if "rule" in written:
        kept = {key: value for key, value in stored.get("rule", {}).items() if key not in outright}
        written["rule"] = kept | given.get("rule", {})
    from_file = frozenset(stored.keys() - given)
    asked = Request(
        options,
        validate(model, written, "key"),
        file,
        from_file,
        written,
        frozenset(outright | given.keys()),
        Call(**call),
    )
    if getattr(asked.config, "seed", 0) is None:
        asked.config.seed = options_module.new_seed()
    if "address" in written and asked.config.workers == 0:
        raise InputError(
            "workers = 0 plays in this process, so it cannot go with an address. Give one of them."
        )
    return asked
