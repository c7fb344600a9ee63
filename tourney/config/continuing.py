"""Going on with a folder: finding it again, and what a later call may change in it."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from tourney.config.request import Request
from tourney.entrants.entrant import BUNDLED
from tourney.entrants.spec import spell_value
from tourney.errors import InputError
from tourney.options import declared
from tourney.tabletop.rules import Rules
from tourney.tournament.manifest import Manifest

Model = TypeVar("Model", bound=BaseModel)


def refusal(asked: Request, key: str, founded: object) -> InputError:
    """For what would change the games of a folder that goes on."""
    return InputError(
        f"{asked.place(key)}: this folder was founded with {founded}, which cannot change. "
        "Leave it out, or use another folder."
    )


def continued(asked: Request, stored: Model, **read: Any) -> Model:
    """A folder's settings as this call changes them. `read` overrides what it gives."""
    before = asked.stored() | dict(stored)
    given = asked.stored(given_only=True) | read
    if not asked.names_seed:
        given.pop("seed", None)
    for key, option in declared(asked.options).items():
        founded = dict(stored).get(key, option.default)
        if option.fixed and given.get(key, founded) != founded:
            shown = f"no {key}" if founded is None else f"{key} = {spell_value(founded)}"
            raise refusal(asked, key, "another seed" if key == "seed" else shown)
    if "earlier_games" in before and given.get("games", before["games"]) != before["games"]:
        given["earlier_games"] = [*before["earlier_games"], before["games"]]
    return type(stored)(**before | given)


def require_rules(asked: Request, founded: Rules) -> None:
    if asked.rules(founded) != founded:
        raise refusal(asked, "rules", founded)


def lasting_folder(asked: Request, job: str, manifest: Manifest, *more: object) -> Path:
    """`out`, or else a folder that any call for the same games finds again."""
    fixed = [key for key, option in declared(asked.options).items() if option.fixed]
    settings = {
        key: getattr(manifest.config, key) for key in fixed if key != "seed" or asked.names_seed
    }
    entrants = [
        [one.name, one.spelt_parameters]
        if one.origin == BUNDLED
        else one.fingerprint or one.identity
        for one in manifest.entrants
    ]
    made_of = json.dumps([settings, str(manifest.rules), entrants, more], sort_keys=True)
    name = re.sub(r"[^A-Za-z0-9]+", "-", manifest.entrants[0].name)[:40]
    digest = hashlib.sha256(made_of.encode()).hexdigest()[:8]
    return asked.path("out") or Path("reports", f"{job}-{name}-{digest}")
