"""bot.toml, and making the program that it describes ready to run."""

import shlex
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from filelock import FileLock
from pydantic import BaseModel, BeforeValidator

from tourney.errors import BrokenStrategy, InputError
from tourney.jit import cache_folder
from tourney.messages import printable, quoted
from tourney.plugins.tether import Tether
from tourney.tabletop.validation import validate
from tourney.toml_file import read_toml

BOT_FILE = "bot.toml"
BUILD_SECONDS = 600


def _words(value: Any) -> Any:
    if not (isinstance(value, list) and all(isinstance(word, str | int | float) for word in value)):
        raise ValueError('must be a list of words, such as ["node", "bot.js"]. No shell reads it')
    if not value or not str(value[0]).strip() or "\0" in "".join(map(str, value)):
        raise ValueError("must begin with the name of a program")
    return [str(value[0]).strip(), *map(str, value[1:])]


Command = Annotated[list[str], BeforeValidator(_words)]


class BotFile(BaseModel, frozen=True):
    name: str = ""
    description: str = ""
    command: Command
    build: Annotated[Command | None, BeforeValidator(lambda words: words or None)] = None
    params: dict[str, Any] = {}


def read_bot_file(path: Path) -> BotFile:
    try:
        return validate(BotFile, read_toml(path), "key")
    except InputError as error:
        raise BrokenStrategy(f"{path}: {error}") from None


def located(command: list[str], folder: Path, what: str) -> list[str]:
    """The command with the full path of its program, which is in `folder` or on the PATH."""
    name = command[0]
    own = folder / command[0]
    found = None if "/" in name else shutil.which(name)
    if not found and own.is_file():
        if own.is_relative_to(folder) and ".." not in own.parts:
            own.chmod(own.stat().st_mode | 0o100)  # Archives and Windows lose the run bit.
        found = str(own)
    if not found:
        hint = (
            "Give each word of the command its own quotes." if " " in name else "Is it installed?"
        )
        raise BrokenStrategy(f"{BOT_FILE}: {what}: there is no program {quoted(name)}. {hint}")
    return [found, *command[1:]]


def _run_build(command: list[str], folder: Path) -> None:
    tether = Tether(in_worker=True)
    with tempfile.TemporaryFile() as log:
        try:
            status = subprocess.call(
                located(command, folder, "build"),
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=BUILD_SECONDS,
                process_group=tether.group,
            )
            cause = f"ended with status {status}" if status else ""
        except subprocess.TimeoutExpired:
            cause = f"took more than {BUILD_SECONDS} s"
        except OSError as error:
            cause = f"could not be started: {error.strerror}"
        finally:
            tether.cut()
        if cause:
            log.seek(max(0, log.tell() - 2000))
            said = printable(log.read().decode(errors="replace"), keep="\n").rstrip()
            raise BrokenStrategy(
                f"{BOT_FILE}: the build, {shlex.join(command)}, {cause}\n{said}".rstrip()
            )


def build(bot: BotFile, folder: Path, sha256: str) -> None:
    """Puts what the build makes into a working copy. It is built once on each machine."""
    done = folder / ".built"
    if not bot.build or done.exists():
        return
    kept = cache_folder() / "bots" / sha256[:24]
    kept.parent.mkdir(exist_ok=True)
    with FileLock(kept.with_suffix(".lock")):
        if kept.exists():
            shutil.copytree(kept, folder, symlinks=True, dirs_exist_ok=True)
        else:
            _run_build(bot.build, folder)
            draft = kept.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            with suppress(OSError):  # Without the copy, it is only built again.
                shutil.copytree(folder, draft, symlinks=True).rename(kept)
    done.touch()
