"""Making a command's flags from the options of its workflow."""

from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from tourney.config.options import Option, declared, spelt_out
from tourney.messages import notify, quoted

Command = Callable[..., None]
Spec = Annotated[
    str,
    typer.Argument(
        metavar="SPEC", help="NAME, file.py, file.py::NAME or bot.toml, then any :key=value,..."
    ),
]
Folder = Annotated[str, typer.Argument(metavar="DIR", help="A run folder.")]
ConfigFile = Annotated[
    str | None, typer.Option(metavar="FILE", help="A TOML file with these options as keys.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _flags(name: str, option: Option) -> tuple[str, ...]:
    return option.flags or (f"--{name.replace('_', '-')}",)


def _annotation(name: str, option: Option) -> Any:
    """Values stay text here, so that a flag is read exactly as a config's key is."""
    flags = _flags(name, option)
    if option.kind is bool:
        both = f"{flags[0]}/--no{flags[0][1:]}"
        return Annotated[bool | None, typer.Option(both, help=option.help, show_default=False)]
    more = " Repeatable." if option.many else f" Default: {option.default}." * bool(option.default)
    flag = typer.Option(*flags, metavar=option.metavar, help=option.help + more)
    return Annotated[list[str] | None, flag]


def _value(name: str, option: Option, given: Any) -> Any:
    if option.kind is bool or given is None:
        return given
    if option.many:
        return given or None
    if len(set(given)) > 1:
        notify(f"{_flags(name, option)[0]} is given more than once. {quoted(given[-1])} counts.")
    return given[-1] if given else None


def flags_for(options: type) -> Callable[[Command], Command]:
    """Gives a command a flag for each option. It gets their values as `**options`."""
    shown = {name: option for name, option in declared(options).items() if option.help}

    def with_flags(command: Command) -> Command:
        @wraps(command)
        def flagged(**given: Any) -> None:
            command(**given | {name: _value(name, shown[name], given[name]) for name in shown})

        hints = {name: _annotation(name, option) for name, option in shown.items()}
        vars(flagged)["__signature__"] = spelt_out(command, hints)
        return flagged

    return with_flags
