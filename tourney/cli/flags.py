"""Making a command's flags from the options of its workflow."""

from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from tourney.config.options import Option, declared, spelt_out
from tourney.messages import notify, quoted

Command = Callable[..., None]
Spec = Annotated[
    str,
    typer.Argument(
        metavar="SPEC", help="A name, or a path with any @REVISION and ::NAME. Then :key=value,..."
    ),
]
Folder = Annotated[str, typer.Argument(metavar="DIR", help="A run folder.")]
ConfigFile = Annotated[
    str | None, typer.Option(metavar="FILE", help="A TOML file with these options as keys.")
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Only say who is entered, and what it would take and see.")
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
    return Annotated[list[str] | None, flag] if option.many else Annotated[str | None, flag]


class CarefulCommand(TyperCommand):
    """Says so when a flag's value is dropped for a later one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for flag, count in Counter(given).items():
            if count > 1 and not flag.multiple and isinstance(last := values[flag.name], str):
                notify(f"{flag.opts[0]} is given more than once. {quoted(last)} counts.")
        return super().parse_args(ctx, args)


def flags_for(options: type) -> Callable[[Command], Command]:
    """Gives a command a flag for each option. It gets their values as `**options`."""
    shown = {name: option for name, option in declared(options).items() if option.help}

    def with_flags(command: Command) -> Command:
        @wraps(command)
        def flagged(**given: Any) -> None:
            command(**{name: None if value == [] else value for name, value in given.items()})

        hints = {name: _annotation(name, option) for name, option in shown.items()}
        vars(flagged)["__signature__"] = spelt_out(command, hints)
        return flagged

    return with_flags
