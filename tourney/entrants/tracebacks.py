"""Putting what users' code has raised into words."""

import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext, redirect_stdout
from pathlib import Path

from tourney.children.child import innermost_line
from tourney.engine.player import Unscorable
from tourney.entrants.importing import PREFIX, Namespace
from tourney.errors import BrokenStrategy, InputError
from tourney.failures import Kind, Place
from tourney.jit import PACKAGE
from tourney.machine import MachineTrouble
from tourney.masking import known_secrets, masked
from tourney.messages import printable

_OURS = tuple(
    str(PACKAGE / name)
    for name in ("engine", "tabletop", "entrants", "players", "workers", "children")
)


class RemoteFault(Exception):
    """A fault in a child. Its arguments are the cause in one line, and the traceback."""

    is_crash = is_bad_play = False

    def __str__(self) -> str:
        return str(self.args[1])


class MissingFile(BrokenStrategy):
    """The code wanted a file or a module that it does not have."""


class Unsealed(MissingFile):
    """That lay near its own files."""


def line_of(error: BaseException, root: Path | None) -> Place:
    """Where the error came through a user's code."""
    frames = [(one.filename, one.lineno or 0) for one in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 0))
    return innermost_line(frames[::-1], root)


def short_paths(text: str, plugins: Path) -> str:
    return re.sub(r"(?<=[/\\])(_[/\\])+", "", text.replace(str(plugins), "plugins"))


def explain(error: BaseException, plugins: Path) -> tuple[str, str]:
    """The cause in one line, and the traceback through the strategy's own code, if it has one."""
    if isinstance(error, RemoteFault):
        cause, text = error.args
    else:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [one for one in report.stack if not one.filename.startswith(_OURS)][-20:]
        cause = f"{type(error).__name__}: {report}".removesuffix(": ").replace("\n", " ")
        text = re.sub(r"(?m)^tourney\.[a-z_.]+", "", "".join(report.format()))
    cause, text = (masked(short_paths(words, plugins), known_secrets()) for words in (cause, text))
    return printable(cause[:500]), printable(text[-10_000:], keep="\n").rstrip()


@contextmanager
def user_code(place: object, root: Path | None = None) -> Iterator[None]:
    """Turns what the code raises into an error of ours, and its prints to standard error."""
    try:
        # A working copy has a working folder of its own, which the code may change.
        with redirect_stdout(sys.stderr), nullcontext() if root else chdir(Path.cwd()):
            yield
            Namespace.require_no_refusal()
    except (KeyboardInterrupt, MachineTrouble):
        raise
    except BaseException as error:
        error = (Namespace.active and Namespace.active.refusal) or error
        ours = isinstance(error, InputError | Unscorable)
        cause = str(error) if ours else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError):
            cause = f"{type(error).__name__}: {error.msg}"
        if isinstance(error, MemoryError):
            cause = "it ran out of memory"
        cause = re.sub(rf"{PREFIX}\w+\.?", "", cause)
        message = printable(f"{place}{line_of(error, root) if root else ''}: {cause}")
        kind = MissingFile if isinstance(error, FileNotFoundError | ImportError) else BrokenStrategy
        if isinstance(error, Unscorable) and error.failure.kind in (Kind.UNSEALED, Kind.PRIVATE):
            kind = Unsealed
        raise kind(masked(message, known_secrets())) from None
