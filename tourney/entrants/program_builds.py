"""Making a program ready to run, in a working copy."""

import shlex
import shutil
import sys
from codecs import BOM_UTF8
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from tourney.children.child import Stopped
from tourney.children.limits import Limits
from tourney.entrants.bot_file import BOT_FILE, BotFile, read_bot_file
from tourney.entrants.code import Code
from tourney.entrants.files import HELD, File, digest_of
from tourney.errors import BrokenStrategy
from tourney.jit import cache_folder
from tourney.machine import lock, require_resources
from tourney.messages import printable, quoted

BUILD_SECONDS = 600
_copy = partial(shutil.copytree, symlinks=True, copy_function=shutil.copy)


def _mend_scripts(folder: Path) -> None:
    """A script's interpreter chokes on Windows line ends, and zips lose the run bit."""
    for file in (one for one in folder.rglob("*") if one.is_file() and one.stat().st_size <= HELD):
        content = file.read_bytes().removeprefix(BOM_UTF8)
        if (content.startswith(b"#!") or file.suffix == ".sh") and b"\0" not in content:
            file.write_bytes(content.replace(b"\r\n", b"\n"))
            file.chmod(file.stat().st_mode | 0o100)


def _interpreter(script: Path) -> list[str]:
    """What its #! line names, without the folder."""
    with script.open("rb") as file:
        line = file.readline(200).decode(errors="replace")
    program, *words = line[2:].split() or [""]
    words = words if program.endswith("/env") else [program.rpartition("/")[2], *words]
    return [word for word in words if word != "-S"] * line.startswith("#!")


def _located(command: list[str], folder: Path, what: str) -> list[str]:
    """The command with the full path of its program, which is on the PATH or in `folder`."""
    name = command[0]
    found = shutil.which(name) if Path(name).name == name else None
    own = folder / name
    if sys.platform == "win32":
        if name == "python3" or (name == "python" and not found):
            found = sys.executable  # Windows's own python3 only opens its app store.
        elif (folder / f"{name}.exe").is_file():
            own = folder / f"{name}.exe"
        elif not found and own.is_file() and (interpreter := _interpreter(own)):
            return _located([*interpreter, str(own), *command[1:]], folder / ".none", what)
    if not found and own.is_file():
        if own.resolve().is_relative_to(folder.resolve()):
            own.chmod(own.stat().st_mode | 0o100)
        found = str(own)
    if not found:
        hint = (
            "Give each word of the command its own quotes." if " " in name else "Is it installed?"
        )
        raise BrokenStrategy(f"{BOT_FILE}: {what}: there is no program {quoted(name)}. {hint}")
    return [found, *command[1:]]


def _run_build(command: list[str], code: Code, limits: Limits) -> None:
    child = code.start(_located(command, code.root, "build"), replace(limits, memory=None))
    try:
        status = child.finish(BUILD_SECONDS)
        cause = f"ended with status {status}" if status else ""
    except Stopped:
        cause = f"took more than {BUILD_SECONDS} s"
    finally:
        child.close()
    if cause:
        require_resources(code.top.parent)
        message = f"{BOT_FILE}: the build, {shlex.join(command)}, {cause}{child.log}"
        raise BrokenStrategy(printable(message, keep="\n"))


def _build(command: list[str], code: Code, limits: Limits) -> None:
    """It is built once on each machine. What a sandbox has built is kept apart from the rest."""
    digest = digest_of({name: File.at(code.root / name) for name in code.names})
    kept = cache_folder() / "bots" / (digest[:24] + ("s" if limits.isolation == "sandbox" else ""))
    kept.parent.mkdir(exist_ok=True)
    with lock(kept.with_suffix(".lock")):
        if kept.exists():
            shutil.rmtree(code.root)
            _copy(kept, code.root)
            return
        _run_build(command, code, limits)
        draft = kept.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):  # Without the copy, it is only built again.
            _copy(code.root, draft).rename(kept)


def prepare(code: Code, limits: Limits) -> tuple[BotFile, list[str]]:
    """The bot.toml and the command of a fresh working copy, which is built if need be."""
    bot = read_bot_file((code.root / code.source.file).read_bytes())
    _mend_scripts(code.root)
    if bot.build:
        _build(bot.build, code, limits)
    return bot, _located(bot.command, code.root, "command")
