"""The folder of a parameter search: which search it is, and the score of each trial so far."""

import glob
import hashlib
import json
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import product
from pathlib import Path
from typing import Any

from tourney.entrants.entrant import BUNDLED, Entrant, Input, Source
from tourney.entrants.files import Bundle, digest_of
from tourney.errors import InputError
from tourney.store.files import clear_unfinished
from tourney.store.output_folder import TRIALS, founding
from tourney.store.outputs import Outputs
from tourney.store.plugins import Plugins
from tourney.tournament.manifest import FORMAT_VERSION, Manifest

# The first format's hash is of these settings, as text. Folders are named after it.
_RULES = "preset rack_size jokers opening_points joker_points laid_joker lay_all penalty_tiles "
_RULES += "game_winner"
_SOURCE = "kind attribute folder file sha256 module package version"


def _spelt(kind: str, keys: str, values: object) -> str:
    return f"{kind}({', '.join(f'{key}={getattr(values, key)!r}' for key in keys.split())})"


def search_hash(manifest: Manifest) -> str:
    """What tells one search from another: its deals, rules, measure, code and parameters.

    A later setting counts only where it is not at its default, so stored searches keep their
    hashes. `on_fault` is stored beside the hash.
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


def usual_folder(manifest: Manifest, seed_given: bool) -> Path:
    """Without a given seed the name owes nothing to it, so that the same command finds it again."""

    def named(seed: int) -> Path:
        seeded = manifest.model_copy(
            update={"config": manifest.config.model_copy(update={"seed": seed})}
        )
        name = manifest.entrants[0].source.folder.rpartition("-")[0] or "installed"
        return Path("reports", f"tune-{name}-{search_hash(seeded)[:8]}")

    if seed_given:
        return named(manifest.config.seed)
    # Up to format 3, a search without a given seed had seed 0.
    return named(0 if stored_trials(named(0)).get("format_version", 4) < 4 else -1)


def stored_trials(path: Path) -> dict[str, Any]:
    """The content of trials.json, or nothing for a new folder."""
    if not (path / TRIALS).exists():
        return {}
    try:
        stored: dict[str, Any] = {"on_fault": "pass"} | json.loads((path / TRIALS).read_bytes())
        return stored | {"search": str(stored["search"]), "scores": dict(stored["scores"])}
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{path / TRIALS} is damaged. Choose another --out.") from None


class TuningFolder:
    """`manifest` is what the search plays. A stored one keeps its own."""

    def __init__(
        self,
        path: Path,
        manifest: Manifest,
        bundles: dict[str, Bundle],
        inputs: dict[str, Input],
        rule_given: bool,
    ) -> None:
        self.path = path
        self.manifest = manifest
        self.plugins = Plugins(path)
        self.outputs = Outputs(path)
        stored = stored_trials(path)
        self.scores: dict[str, float] = stored.get("scores", {})
        self.inputs = inputs
        """Those of the values to try that name files."""
        self.steps: dict[str, list[float]] | None = stored.get("steps") if stored else {}
        """Each trial's score in the steps that it has played. Older searches have no steps."""
        self._digests = stored.get("inputs", {})
        same = all(
            self._digests.setdefault(key, one.digest) == one.digest for key, one in inputs.items()
        )
        if stored and not (same and self._take_up(stored, rule_given)):
            raise InputError(
                f"{path} holds a search with other strategies, code or settings. Choose another "
                "--out."
            )
        with nullcontext() if stored else founding(path, "search"):
            self.plugins.add(bundles)
            self.save()
        clear_unfinished(path)

    def _earlier_forms(self, entrant: Entrant, stored: dict[str, Any]) -> Iterator[Entrant]:
        """A bundled strategy's text may differ between releases, and formats 1 to 3 sealed less."""
        yield entrant
        sources = [Source(**one) for one in stored.get("sources", {}).values()]
        for file in self.path.glob(f"plugins/*-*/{glob.escape(entrant.source.file) or '-'}"):
            found = {"folder": file.parent.name, "files": {}}
            found["sha256"] = digest_of(self.plugins.whole(file.parent.name))
            sources.append(entrant.source.model_copy(update=found))
        for source in (one for one in sources if one.attribute == entrant.source.attribute):
            earlier = entrant.model_copy(update={"source": source, "inputs": {}})
            if entrant.origin == BUNDLED:
                yield earlier
            elif self.plugins.is_unsealed_form(earlier, entrant):
                yield earlier.model_copy(update={"at_home": False})

    def _take_up(self, stored: dict[str, Any], rule_given: bool) -> bool:
        rules = self.manifest.rules.model_copy(update={"on_fault": stored["on_fault"]})
        if rule_given and rules != self.manifest.rules:
            return False
        for entrants in product(
            *(self._earlier_forms(one, stored) for one in self.manifest.entrants)
        ):
            manifest = self.manifest.model_copy(update={"entrants": list(entrants), "rules": rules})
            if search_hash(manifest) == stored["search"]:
                self.manifest = manifest
                return True
        return False

    def save(self) -> None:
        content = {
            "format_version": FORMAT_VERSION,
            "search": search_hash(self.manifest),
            "seed": self.manifest.config.seed,
            "on_fault": self.manifest.rules.on_fault,
            "sources": {one.label: one.source.model_dump() for one in self.manifest.entrants},
            "libraries": {one.label: one.libraries for one in self.manifest.entrants},
            "inputs": self._digests,
            "scores": self.scores,
            "steps": self.steps,
        }
        self.outputs.write(TRIALS, json.dumps(content, indent=1))
