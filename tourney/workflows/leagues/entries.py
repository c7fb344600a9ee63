"""What a call changes in a league: its settings, and who comes and goes."""

import secrets
from pathlib import Path
from typing import Any

from tourney.config.request import LeagueConfig, Request, is_random, margin_for
from tourney.errors import BrokenStrategy, InputError, at
from tourney.messages import notify
from tourney.plugins.bundle import Bundle
from tourney.plugins.catalogue import Catalogue
from tourney.plugins.found import BUNDLED
from tourney.plugins.roster import Roster, as_spec
from tourney.plugins.source import Entrant, absent_entrant
from tourney.plugins.spec import Spec
from tourney.spelling import spelt_as
from tourney.tabletop.rules import Rules
from tourney.tournament.league import (
    MARGIN_PER_ROUND,
    MAX_MEMBERS,
    USUAL_PANEL,
    LeagueRecord,
    LeagueSettings,
    Member,
)

Asked = Request[LeagueConfig]


def _place(asked: Asked, key: str, number: int) -> str | None:
    return asked.place(f"{key}[{number}]") if key in asked.from_file else None


def _panel(asked: Asked, catalogue: Catalogue) -> Roster:
    roster = Roster(catalogue)
    for number, given in enumerate(asked.config.panel):
        with at(_place(asked, "panel", number) or "panel"):
            roster.enter(given, asked.base("panel"))
    for name in () if asked.config.panel else USUAL_PANEL:
        roster.enter_bundled(name)
    return roster


def _founded(asked: Asked, panel: Roster) -> LeagueRecord:
    config = asked.config
    seed = config.seed if "seed" in asked.written else secrets.randbits(63)
    margin = margin_for(config.by, None, MARGIN_PER_ROUND * config.rounds)
    settings = LeagueSettings(rounds=config.rounds, seed=seed, by=config.by, margin=margin)
    return LeagueRecord(config=settings, rules=Rules.of(config.rules), panel=panel.entrants)


def _likeness(entrant: Entrant) -> object:
    """A bundled strategy's text may differ between releases, though its play does not."""
    return (
        (entrant.name, sorted(map(str, entrant.parameters.items())))
        if entrant.origin == BUNDLED
        else entrant.identity
    )


def _require_as_founded(asked: Asked, record: LeagueRecord, panel: Roster | None) -> None:
    config = asked.config
    fixed: dict[str, tuple[Any, Any]] = {
        "rules": (record.rules, Rules.of(config.rules)),
        "rounds": (record.config.rounds, config.rounds),
        "seed": (
            record.config.seed,
            record.config.seed if is_random(asked.written.get("seed")) else config.seed,
        ),
    }
    if (
        panel
        and len(
            {
                str(sorted(str(_likeness(one)) for one in side))
                for side in (panel.entrants, record.panel)
            }
        )
        > 1
    ):
        names = [", ".join(one.label for one in side) for side in (record.panel, panel.entrants)]
        fixed["panel"] = (names[0], names[1] if names[0] != names[1] else "edited strategies")
    for key, (stored, given) in fixed.items():
        if key in asked.written and stored != given:
            raise InputError(
                f"{asked.place(key)}: this league was founded with {stored}, which cannot change "
                f"to {given}. Leave it out, or found a league in another folder."
            )


def _change_settings(asked: Asked, record: LeagueRecord) -> None:
    config, settings = asked.config, record.config
    if "move_seconds" in asked.written and config.move_seconds > settings.move_seconds:
        for member in record.members:
            member.out = {size: out for size, out in member.out.items() if not out.by_clock}
    by = config.by if "by" in asked.written else settings.by
    if config.margin is not None or by != settings.by:
        settings.margin = margin_for(by, config.margin, MARGIN_PER_ROUND * settings.rounds)
    for key in {"by", "final", "max_games", "move_seconds"} & asked.written.keys():
        setattr(settings, key, getattr(config, key))
    settings.players = sorted(set(config.players or settings.players))
    if settings.max_games < (least := settings.players[-1] * len(record.panel)):
        raise InputError(
            f"max_games: one block against each of the panel takes {least} games. Give at least "
            "that."
        )


def _label_of(spec: Spec) -> str:
    """For a strategy whose own name cannot be learnt."""
    path = Path(spec.file or spec.name or "")
    usual = path.resolve().parent.name if path.stem == "bot" else path.stem
    return str(spec.parameters.get("label") or usual)


def _candidates(asked: Asked, roster: Roster) -> list[Member]:
    for number, given in enumerate(asked.config.strategies):
        with at(_place(asked, "strategies", number)):
            try:
                roster.enter(given, asked.base("strategies"), lenient=True)
            except BrokenStrategy as error:
                is_object = not isinstance(given, str | dict | Path)
                label = str(getattr(given, "name", "")) if is_object else _label_of(as_spec(given))
                roster.broken[label] = error
    sound = [Member(entrant=entrant, family=entrant.label) for entrant in roster.entrants]
    broken = [
        Member(entrant=absent_entrant(label), family=label, broken=str(error))
        for label, error in roster.broken.items()
    ]
    return sound + broken


def _admit(record: LeagueRecord, new: Member) -> None:
    family = [member for member in record.members if member.family == new.family]
    for member in family:
        if (
            not new.broken
            and not member.broken
            and _likeness(member.entrant) == _likeness(new.entrant)
        ):
            member.dropped = False
            return
    if family and family[-1].broken:
        record.members.remove(family.pop())  # It never played, so its label is free again.
    if len(record.members) >= MAX_MEMBERS:
        raise InputError(
            f"a league takes at most {MAX_MEMBERS:,} entrants, counting those that were dropped"
        )
    taken = {member.label for member in record.members}
    taken |= {one.label for one in record.panel if _likeness(one) != _likeness(new.entrant)}
    if new.label in taken:
        label = next(
            name
            for version in range(2, MAX_MEMBERS + 3)
            if (name := f"{new.family}@{version}") not in taken
        )
        notify(f"{new.family} is not what the league has under that name, and enters as {label}.")
        new.entrant = new.entrant.model_copy(update={"label": label})
    record.members.append(new)


def changed(asked: Asked, record: LeagueRecord | None) -> tuple[LeagueRecord, dict[str, Bundle]]:
    """The league as the call would have it, and the bundles of all that it names. Nothing is
    written.
    """
    timed = record.config if record and "move_seconds" not in asked.written else asked.config
    catalogue = Catalogue(asked.plugins, timed.move_seconds)
    panel = _panel(asked, catalogue) if record is None or asked.config.panel else None
    if record is None:
        assert panel is not None
        record = _founded(asked, panel)
    else:
        _require_as_founded(asked, record, panel)
    _change_settings(asked, record)
    roster = Roster(catalogue, MAX_MEMBERS)
    for member in _candidates(asked, roster):
        _admit(record, member)
    by_label = {member.label: member for member in record.members}
    for label in asked.config.drop:
        with at(asked.place("drop")):
            by_label[spelt_as(label, by_label, "entrant")].dropped = True
    catalogue.report_oddities()
    if not record.members:
        raise InputError(
            "a new league needs entrants. Give -s NAME, or a pattern such as -s 'class/*/bot.py'."
        )
    used = {
        one.source.folder for one in [*record.panel, *(member.entrant for member in record.members)]
    }
    bundles = roster.bundles | (panel.bundles if panel else {})
    return record, {name: bundle for name, bundle in bundles.items() if name in used}
