"""Commands for the user to paste."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tourney.entrants.entrant import Entrant
from tourney.messages import nearby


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


def to_go_on(job: str, folder: Path, entrants: Iterable[Entrant]) -> str:
    """Where calls may cost money, the command cannot be pasted without a thought for them."""
    limit = "" if all(one.repeatable for one in entrants) else " --max-calls N"
    return f"To go on: {command(job, folder)}{limit}"


def command(*words: object) -> str:
    quote = _for_windows if sys.platform == "win32" else shlex.quote
    return " ".join(["tourney", *map(quote, map(_word, words))])


def repeated(flag: str, values: Iterable[object]) -> list[object]:
    return [word for value in values for word in (flag, value)]


def replay_command(folder: Path, game: int, recorded: bool = True) -> str:
    return command("replay", folder, "--game", game, *([] if recorded else ["--rerun"]))


def debug_words(fault: Mapping[str, Any]) -> list[object]:
    """What follows a replay's folder, to stand in the debugger at this fault."""
    return ["--game", fault["game"], "--debug", "--round", fault["round"], "--turn", fault["turn"]]
