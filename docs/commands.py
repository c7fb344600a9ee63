"""Writes commands.md from the command line's own declarations: python docs/commands.py"""

import re
from collections import defaultdict
from pathlib import Path

from typer.main import get_command

from tourney.cli.app import app
from tourney.folders import options as folder_options
from tourney.jobs import of_every_job
from tourney.options import declared

PAGE = Path(__file__).with_name("commands.md")
HEAD = """# Command reference

`make docs` writes this page from the commands themselves. Every command also takes `--help`.
[Options and configs](config.md) says how a flag becomes a config key or a Python keyword.
The defaults are those of a new folder. One that goes on keeps the values that it remembers.
"""

# Defaults that are worked out when a job is planned, by flag or by command and flag.
DEFAULTS = {
    "--players": "one for each entrant, within those limits",
    "tune --players": "2",
    "exploit --players": "2",
    "compare --players": "2, or one more than the `--field` has entrants",
    "play --players": "you and the opponents",
    "replay --players": "the league's first",
    "league --players": "",
    "--isolation": "`process`",
    "league --isolation": "`process`, or `sandbox` for a class",
    "verify --isolation": "`sandbox`",
    "replay --isolation": "",
    "compare --margin": "0.25 for each round of a game, or 1% by wins",
    "league --margin": "0.5 for each round of a game, or 1% by wins",
    "--panel": "`most-points`, `joker-saver`, `one-at-a-time` and `hoarder`. Under `must-lay` it "
    "is `most-points` alone, since the others play nearly as it does",
    "--borrow": "[the one that does best against the target](exploits.md#the-trials)",
}
# What `--help` has no room for.
NOTES = {
    "--address": "See [Run on a cluster](cluster.md).",
    "--against": "For `replay`, see [`--opponent`](#--opponent).",
    "--also": "Each counts as much as the target, so name one twice to give it more weight.",
    "--beliefs": "Learning is then half as fast.",
    "--concurrency": "See [calls](slow-players.md#calls).",
    "--max-calls": "See [calls](slow-players.md#calls).",
    "--playouts": "See [skill](methods.md#skill).",
    "--clock": "See [the clock](isolation.md#the-clock).",
    "--dry-run": "See [Know the cost first](long-runs.md#know-the-cost-first).",
    "--effects": "See [effects](read-a-report.md#effects).",
    "--fail-if": "See [Gate a commit](write-a-strategy.md#gate-a-commit).",
    "--final": "At most 32. Give 0 for no final.",
    "--final-games": "An exploit's default is at least 100 blocks.",
    "--games": "At most 10¹². For `compare`, see [`--max-games`](#--max-games).",
    "--isolation": "See [Where a strategy runs](isolation.md#where-a-strategy-runs).",
    "--layout": "See [the export](classes.md#the-export).",
    "--max-games": "A class has a default of 512.",
    "--memory": "See [memory](isolation.md#memory).",
    "--minutes": "A league counts them from its first results.",
    "--move-seconds": "An import gets as long, and at least 10 s.",
    "--paper": "See [Write a paper](analysis.md#write-a-paper).",
    "--rounds": "At most 1,000.",
    "--rule": "See [the settings](rules.md#settings).",
    "--seed": "It is 0 to 2⁶³ − 1. Bundled configs name theirs, and `random` overrides that.",
    "--strategy": "A run takes up to 200 entrants, and a league 1,000.",
    "--worker-gpus": "A worker's strategies find theirs in `CUDA_VISIBLE_DEVICES`.",
    "--worker-memory": "This only places workers. The limit for an entrant is `--memory`.",
    "--workers": "By default play begins in the command's own process, and Ray starts only if it "
    "would save more than it costs. A number means Ray from the first game.",
}


def _declarations(command: str) -> dict:
    """Those of the options classes that are named after the command."""
    module = dict(of_every_job("options")).get(command, folder_options)
    found = {}
    for name, value in vars(module).items():
        if name.lower().startswith(command) and name.endswith("Options"):
            found |= declared(value)
    return found


def _default(command: str, flag, option) -> str:
    if said := re.search(r" Default: (\S+)\.$", flag.help):
        return said[1]
    value = option.default if option else flag.default or None
    if isinstance(value, bool):
        return "on" if value else "off"
    if value is not None:
        return str(value)
    return DEFAULTS.get(f"{command} {flag.opts[0]}", DEFAULTS.get(flag.opts[0], ""))


def _meaning(command: str, flag) -> str:
    option = _declarations(command).get(flag.name)
    sentences = [re.sub(r" Default: \S+\.$", "", flag.help).replace("*", r"\*")]
    if not flag.is_flag:
        sentences.insert(0, f"`{flag.metavar or 'TEXT'}`.")
    if default := _default(command, flag, option):
        sentences.append(f"Default: {default}.")
    sentences += [f"Also `{one}`." for one in flag.opts[1:]]
    sentences += [f"`{one}` switches it off." for one in flag.secondary_opts]
    if option and flag.opts[0] != f"--{flag.name.replace('_', '-')}":
        sentences.append(f"The key is `{flag.name}`.")
    return " ".join(sentences)


def _flags(command) -> list:
    own = (one for one in command.params if one.param_type_name == "option")
    return sorted(own, key=lambda flag: flag.opts[0])


def _section(name: str, command) -> str:
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    words = [one.metavar or one.name.upper() for one in arguments]
    usage = [
        word if one.required else f"[{word}]" for word, one in zip(words, arguments, strict=True)
    ]
    usage += [f"{one.opts[0]} {one.metavar}" for one in _flags(command) if one.required]
    meanings = {word: one.help for word, one in zip(words, arguments, strict=True)}
    paragraphs = [
        f"### {name}",
        f"`{' '.join(['tourney', name, *usage])}`. {command.help}",
        "\n".join(f"- `{word}`: {meaning}" for word, meaning in meanings.items()),
        ", ".join(f"[`{one.opts[0]}`](#{one.opts[0]})" for one in _flags(command)),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _entry(flag: str, takers: dict[str, list[str]]) -> str:
    """The heading is the flag alone, which is how the site's search finds `--by` or `--out`."""
    lines = [f"- **{', '.join(names)}**: {meaning}" for meaning, names in takers.items()]
    return "\n\n".join(filter(None, [f"### `{flag}`", "\n".join(lines), NOTES.get(flag)]))


def page() -> str:
    commands = dict(sorted(get_command(app).commands.items()))
    takers = defaultdict(lambda: defaultdict(list))
    for name, command in commands.items():
        for flag in _flags(command):
            takers[flag.opts[0]][_meaning(name, flag)].append(name)
    if stale := {key.split()[-1] for key in DEFAULTS | NOTES} - takers.keys():
        raise ValueError(f"no command takes {', '.join(sorted(stale))}")
    parts = ["## Commands", *(_section(name, command) for name, command in commands.items())]
    parts += ["## Flags", *(_entry(flag, takers[flag]) for flag in sorted(takers))]
    return HEAD + "\n" + "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
