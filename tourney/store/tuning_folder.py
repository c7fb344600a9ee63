"""The folder of a parameter search: which search it is, and the score of each trial so far."""

import hashlib
import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from tourney.errors import InputError
from tourney.plugins.bundle import Bundle, read_bundle, write_bundles
from tourney.plugins.found import BUNDLED
from tourney.plugins.source import Entrant
from tourney.store.files import write_atomically, writing
from tourney.store.folder import require_unused
from tourney.tournament.manifest import FORMAT_VERSION, Manifest

TRIALS = "trials.json"


def search_hash(manifest: Manifest) -> str:
    """What tells one search from another. Settings at their format 1 values add nothing to it."""
    config, rules = manifest.config, repr(manifest.rules).partition(", on_fault=")[0]
    played = (
        f"({config.games}, {config.rounds}, {config.players}, {config.seed}, {rules}), "
        f"{manifest.play_version})"
    )
    text = f"({played}, {[(one.source, one.parameters) for one in manifest.entrants]!r})"
    later = [config.by, manifest.rules.opening_turn]
    return hashlib.sha256((text + repr(later) * (later != ["points", "ends"])).encode()).hexdigest()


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
    """`manifest` and `bundles` are what the search plays, which for a stored one is what it
    began with.
    """

    def __init__(
        self, path: Path, manifest: Manifest, bundles: dict[str, Bundle], rule_given: bool
    ) -> None:
        self.path, self.manifest, self.bundles = path, manifest, dict(bundles)
        stored = stored_trials(path)
        self.scores: dict[str, float] = stored.get("scores", {})
        if not stored:
            require_unused(path)
        elif not self._take_up(stored, rule_given):
            raise InputError(
                f"{path} holds a search with other strategies, code or settings. Choose another "
                "--out."
            )
        self.save()
        with writing(path):
            write_bundles(self.bundles, path / "plugins")

    def _earlier_forms(self, entrant: Entrant) -> Iterator[Entrant]:
        """A bundled strategy's text may differ between releases, though its play does not."""
        yield entrant
        for file in (
            self.path.glob(f"plugins/*/{entrant.source.file}") if entrant.origin == BUNDLED else ()
        ):
            self.bundles[file.parent.name] = bundle = read_bundle(file.parent, stored=True)
            source = entrant.source.model_copy(
                update={"folder": file.parent.name, "sha256": bundle.sha256}
            )
            yield entrant.model_copy(update={"source": source})

    def _take_up(self, stored: dict[str, Any], rule_given: bool) -> bool:
        rules = self.manifest.rules.model_copy(update={"on_fault": stored["on_fault"]})
        if rule_given and rules != self.manifest.rules:
            return False
        for entrants in product(*map(self._earlier_forms, self.manifest.entrants)):
            manifest = self.manifest.model_copy(update={"entrants": list(entrants), "rules": rules})
            if search_hash(manifest) == stored["search"]:
                used = {entrant.source.folder for entrant in entrants}
                self.manifest = manifest
                self.bundles = {name: one for name, one in self.bundles.items() if name in used}
                return True
        return False

    def save(self) -> None:
        content = {
            "format_version": FORMAT_VERSION,
            "search": search_hash(self.manifest),
            "seed": self.manifest.config.seed,
            "on_fault": self.manifest.rules.on_fault,
            "scores": self.scores,
        }
        write_atomically(self.path / TRIALS, json.dumps(content, indent=1))
