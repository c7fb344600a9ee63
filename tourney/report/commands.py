"""Commands for the user to paste."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from tourney.messages import nearby
from tourney.tabletop.rules import Rules
from tourney.tournament.manifest import Manifest


def _word(word: object) -> str:
    if not isinstance(word, Path):
        return str(word)
    text = str(nearby(word))
    return f"./{text}" if text.startswith(("-", "~")) else text


def command(*words: object) -> str:
    return shlex.join(["tourney", *map(_word, words)])


def plugin_options(plugins: Iterable[str | Path]) -> list[object]:
    return [word for plugin in plugins for word in ("--plugins", Path(plugin))]


def replay_command(folder: Path, game: int, recorded: bool = True) -> str:
    return command("replay", folder, "--game", game, *([] if recorded else ["--rerun"]))


def repeat_command(manifest: Manifest) -> str | None:
    """What plays the same games again, unless an entrant was an object."""
    config = manifest.config
    specs = [entrant.spec for entrant in manifest.entrants]
    if not all(specs) or manifest.rules != Rules.of(manifest.rules.preset):
        return None
    words: list[object]
    if config.compare:
        field = [word for spec in specs[2:] for word in ("--field", spec)]
        words = [
            "compare",
            *specs[:2],
            *field,
            "--margin",
            f"{config.compare.margin:g}",
            "--max-games",
            config.games,
        ]
    else:
        words = ["run", *(word for spec in specs for word in ("-s", spec)), "--games", config.games]
    words += [
        "--rounds",
        config.rounds,
        "--players",
        config.players,
        "--seed",
        config.seed,
        "--rules",
        manifest.rules.preset,
    ]
    words += ["--challenger", config.challenger] if config.challenger else []
    words += ["--by", config.by] if config.by != "points" else []
    return command(*words, *plugin_options(config.plugins))
