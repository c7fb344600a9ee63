"""The `tourney` command. Commands import their jobs when they run, so that --help is quick."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial, wraps
from typing import Annotated, Any

import typer

import tourney
from tourney.cli import folder_commands, tool_commands
from tourney.cli.job_commands import job_command
from tourney.config.flags import EVERYDAY, FOLDERS, STRATEGY, CarefulCommand, GroupedCommands
from tourney.errors import InputError, TourneyError
from tourney.jobs import of_every_job
from tourney.machine import require_address_space, shortages
from tourney.messages import printable
from tourney.workers.interrupts import stop_signals

app = typer.Typer(
    help="Find out which way of playing Rummy Cube is better, by how much, and how surely.",
    cls=GroupedCommands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _with_exit_status(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def guarded(**options: Any) -> None:
        try:
            require_address_space()
            with shortages():
                command(**options)
        except TourneyError as error:
            print(f"Error: {printable(str(error), keep=chr(10))}", file=sys.stderr)
            raise typer.Exit(2 if isinstance(error, InputError) else 1) from None
        except KeyboardInterrupt as interrupt:
            print(printable(str(interrupt)) or "Interrupted.", file=sys.stderr)
            raise typer.Exit(130) from None
        except EOFError as error:
            # Typer would take this for the user's own abort.
            print(f"Error: some input ended too soon: {error!r}", file=sys.stderr)
            raise typer.Exit(1) from None
        except OSError as error:
            print(f"Error: {printable(str(error))}", file=sys.stderr)
            raise typer.Exit(1) from None

    return guarded


_COMMANDS: dict[str, list[Any]] = {
    EVERYDAY: [tool_commands.new, tool_commands.check],
    STRATEGY: [tool_commands.strategies, tool_commands.play, tool_commands.solve],
    FOLDERS: [
        folder_commands.resume,
        folder_commands.report,
        folder_commands.verify,
        folder_commands.export,
        tool_commands.replay,
    ],
}
for _name, _job in of_every_job("options"):
    _COMMANDS.setdefault(_job.COMMAND.group, []).append(job_command(_name, _job.COMMAND))
for _group, _commands in _COMMANDS.items():
    for _command in _commands:
        app.command(cls=CarefulCommand, rich_help_panel=_group)(_with_exit_status(_command))


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"rummy-tourney {tourney.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Takes the options that come before a command."""


def _outlive_reader(stream: Any) -> None:
    """Once a pipe or a terminal has closed, what is printed goes nowhere, and the job goes on."""

    def guarded(usual: Callable[..., Any], *text: str) -> Any:
        try:
            return usual(*text)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EIO):
                raise
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            return usual(*text)

    for name in ("write", "flush") if stream else ():
        setattr(stream, name, partial(guarded, getattr(stream, name)))


def main() -> None:
    # The libraries load many objects that live to the end. Searching them for garbage takes 0.5 s.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    for number in stop_signals()[1:]:
        signal.signal(number, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for stream in (sys.stdout, sys.stderr):
        _outlive_reader(stream)
    try:
        app(prog_name="tourney", windows_expand_args=False)  # Patterns give labels.
    except SystemExit as end:
        if any(not thread.daemon for thread in threading.enumerate()[1:]):
            # A thread that a strategy has left running would keep the command from ever ending.
            atexit._run_exitfuncs()
            sys.stdout.flush()
            os._exit(int(end.code or 0))
        raise
