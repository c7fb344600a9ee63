"""Commands for the user to paste."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tourney.messages import nearby
from tourney.plugins.spec import spell_value
from tourney.tournament.grid import GridRecord
from tourney.tournament.manifest import Manifest, Settings


def _word(word: object) -> str:
    if not isinstance(word, Path):
        return str(word)
    text = str(nearby(word))
    return f"./{text}" if text.startswith(("-", "~")) else text


def _for_windows(word: str) -> str:
    """As both cmd and PowerShell read it."""
    if re.fullmatch(r"[\w./\\:=+~-]+", word):
        return word
    return subprocess.list2cmdline([f" {word}"]).replace('" ', '"', 1)


def command(*words: object) -> str:
    quote = _for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(["tourney", *map(quote, map(_word, words))])


def repeated(flag: str, values: Iterable[object]) -> list[object]:
    return [word for value in values for word in (flag, value)]


def plugin_options(plugins: Iterable[str | Path]) -> list[object]:
    return repeated("--plugins", map(Path, plugins))


def replay_command(folder: Path, game: int, recorded: bool = True) -> str:
    return command("replay", folder, "--game", game, *([] if recorded else ["--rerun"]))


def _options(config: Settings, rules: Mapping[str, Any]) -> list[object]:
    words: list[object] = ["--rounds", config.rounds, "--players", config.players]
    words += ["--seed", config.seed, "--rules", rules.get("preset", "rummy-cube")]
    words += repeated("--rule", [f"{key}={rules[key]}" for key in rules if key != "preset"])
    words += ["--by", config.by] if config.by != "points" else []
    for key in ("challenger", "clock", "isolation"):
        words += [f"--{key}", value] if (value := getattr(config, key)) else []
    return words + plugin_options(config.plugins)


def repeat_command(manifest: Manifest) -> str | None:
    """What plays the same games again, unless an entrant was an object."""
    config = manifest.config
    specs = [entrant.spec for entrant in manifest.entrants]
    words: list[object] = ["run", *repeated("-s", specs), "--games", config.games]
    if config.compare:
        words = ["compare", *specs[:2], *repeated("--field", specs[2:])]
        words += ["--margin", spell_value(config.compare.margin), "--max-games", config.games]
    rules = {"preset": manifest.rules.preset, **manifest.rules.changes()}
    return command(*words, *_options(config, rules)) if all(specs) else None


def grid_command(record: GridRecord) -> str | None:
    specs = [entrant.spec for entrant in record.entrants]
    axes = [f"{key}={','.join(map(spell_value, values))}" for key, values in record.vary.items()]
    words = [
        "grid",
        "again",
        *repeated("-s", specs),
        *repeated("--vary", axes),
        "--games",
        record.config.games,
    ]
    return command(*words, *_options(record.config, record.rules)) if all(specs) else None
