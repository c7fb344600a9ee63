"""Commands for the user to paste."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from tourney.messages import nearby
from tourney.plugins.spec import spell_value
from tourney.tournament.manifest import Manifest


def _word(word: object) -> str:
    if not isinstance(word, Path):
        return str(word)
    text = str(nearby(word))
    return f"./{text}" if text.startswith(("-", "~")) else text


def command(*words: object) -> str:
    return shlex.join(["tourney", *map(_word, words)])


def repeated(flag: str, values: Iterable[object]) -> list[object]:
    return [word for value in values for word in (flag, value)]


def plugin_options(plugins: Iterable[str | Path]) -> list[object]:
    return repeated("--plugins", map(Path, plugins))


def replay_command(folder: Path, game: int, recorded: bool = True) -> str:
    return command("replay", folder, "--game", game, *([] if recorded else ["--rerun"]))


def repeat_command(manifest: Manifest) -> str | None:
    """What plays the same games again, unless an entrant was an object."""
    config = manifest.config
    specs = [entrant.spec for entrant in manifest.entrants]
    if not all(specs):
        return None
    words: list[object]
    if config.compare:
        words = ["compare", *specs[:2], *repeated("--field", specs[2:])]
        words += ["--margin", spell_value(config.compare.margin), "--max-games", config.games]
    else:
        words = ["run", *repeated("-s", specs), "--games", config.games]
    words += ["--rounds", config.rounds, "--players", config.players, "--seed", config.seed]
    words += ["--rules", manifest.rules.preset]
    words += repeated(
        "--rule", [f"{key}={value}" for key, value in manifest.rules.changes().items()]
    )
    words += ["--by", config.by] if config.by != "points" else []
    for key in ("challenger", "clock", "isolation"):
        words += [f"--{key}", value] if (value := getattr(config, key)) else []
    return command(*words, *plugin_options(config.plugins))
