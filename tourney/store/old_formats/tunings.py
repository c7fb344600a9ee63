"""A tuning of formats 1 to 3 stored only a hash of what it played. This makes a record of it.

The hash was of the settings as those releases printed them, so that text is made again here.
"""

import glob
import hashlib
import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from tourney.entrants.entrant import BUNDLED, Entrant, Source
from tourney.entrants.files import digest_of
from tourney.entrants.roster import Roster
from tourney.store.plugins import Plugins
from tourney.tournament.manifest import Manifest

_RULES = "preset rack_size jokers opening_points joker_points laid_joker lay_all penalty_tiles "
_RULES += "game_winner"
_SOURCE = "kind attribute folder file sha256 module package version"


def _spelt(kind: str, keys: str, values: object) -> str:
    return f"{kind}({', '.join(f'{key}={getattr(values, key)!r}' for key in keys.split())})"


def _hash(manifest: Manifest) -> str:
    """Of the deals, the rules, the measure, the code and the parameters.

    A later setting counts only where it is not at its default, and `on_fault` does not count.
    """
    config = manifest.config
    rules = manifest.rules
    entrants = ", ".join(
        f"({_spelt('Source', _SOURCE, one.source)}, {one.parameters!r})"
        for one in manifest.entrants
    )
    deals = f"{config.games}, {config.rounds}, {config.players}, {config.seed}"
    text = f"(({deals}, {_spelt('Rules', _RULES, rules)}, {manifest.play_version}), [{entrants}])"
    if inputs := [one.digest for entrant in manifest.entrants for one in entrant.inputs.values()]:
        text += repr(inputs)
    if (second_format := [config.by, rules.opening_turn]) != ["points", "ends"]:
        text += repr(second_format)
    counted = {*_RULES.split(), "opening_turn", "on_fault"}
    later = rules.model_dump(exclude=counted, exclude_defaults=True)
    if later := later | config.model_dump(include={"clock"}, exclude_defaults=True):
        text += json.dumps(later, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def earlier_folder(manifest: Manifest, seeded: bool) -> Path:
    """Where those releases put it by default. Without a given seed, it had seed 0."""
    name = manifest.entrants[0].source.folder.rpartition("-")[0] or "installed"
    digest = _hash(manifest if seeded else manifest.with_settings(seed=0))
    return Path("reports", f"tune-{name}-{digest[:8]}")


def _earlier_forms(
    plugins: Plugins, entrant: Entrant, stored: dict[str, Any], roster: Roster
) -> Iterator[Entrant]:
    """A bundled strategy's text may differ between releases, and those sealed fewer files."""
    yield entrant
    sources = [Source(**one) for one in stored.get("sources", {}).values()]
    for file in plugins.path.glob(f"*-*/{glob.escape(entrant.source.file) or '-'}"):
        found: dict[str, Any] = {"folder": file.parent.name, "files": {}, "surroundings": None}
        found["sha256"] = digest_of(plugins.whole(file.parent.name))
        sources.append(entrant.source.model_copy(update=found))
    for source in (one for one in sources if one.attribute == entrant.source.attribute):
        earlier = entrant.model_copy(update={"source": source, "inputs": {}})
        if entrant.origin == BUNDLED:
            yield earlier
        elif plugins.is_earlier_seal(earlier, entrant, roster):
            yield earlier.model_copy(update={"at_home": False})


def migrated(
    stored: dict[str, Any], asked: Manifest, plugins: Plugins, roster: Roster
) -> dict[str, Any] | None:
    """The record's content, if the hash is of what is `asked` for now, apart from the seed."""
    rules = asked.rules.model_copy(update={"on_fault": stored.get("on_fault", "pass")})
    kept = {key: stored[key] for key in ("scores", "inputs") if key in stored}
    forms = (_earlier_forms(plugins, one, stored, roster) for one in asked.entrants)
    for entrants, seed in product(product(*forms), (stored.get("seed", 0), asked.config.seed)):
        manifest = asked.with_settings(seed=seed)
        manifest = manifest.model_copy(update={"entrants": list(entrants), "rules": rules})
        if _hash(manifest) == stored.get("search"):
            return dict(manifest) | kept | {"steps": stored.get("steps")}
    return None
