"""What every command is made of: flags from its options, and its help in groups."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from operator import methodcaller
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from tourney.messages import notify, quoted
from tourney.options import Option, declared, spelt_out

EVERYDAY, STRATEGY, EXPERIMENTS, FOLDERS = GROUPS = (
    "Start here",
    "One strategy",
    "Experiments",
    "Stored folders",
)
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


@dataclass(frozen=True)
class JobCommand:
    """What `tourney NAME` needs to know beside the job's function, which it loads only to run."""

    help: str
    group: str
    options: type
    arguments: Mapping[str, Any]
    """Their annotations, by the names that the job's function has for them."""
    finish: Callable[[Any, Mapping[str, Any]], None] = lambda found, given: None
    """Called last, with the Outcome and all that the command was given."""


def _flags(name: str, option: Option) -> tuple[str, ...]:
    return option.flags or (f"--{name.replace('_', '-')}",)


def _annotation(name: str, option: Option) -> Any:
    """Values stay text here, so that a flag is read exactly as a config's key is."""
    flags = _flags(name, option)
    if option.kind is bool:
        both = f"{flags[0]}/--no{flags[0][1:]}"
        return Annotated[
            bool | None,
            typer.Option(both, help=option.help, show_default=False, rich_help_panel=option.group),
        ]
    more = f" Default: {option.default}." if option.default else ""
    if option.many:
        more = " Repeatable."
    flag = typer.Option(
        *flags, metavar=option.metavar, help=option.help + more, rich_help_panel=option.group
    )
    return Annotated[list[str] | None, flag] if option.many else Annotated[str | None, flag]


def _write_sections(formatter: Any, sections: Mapping[str, list[tuple[str, str]]]) -> None:
    for title, rows in sections.items():
        if rows:
            with formatter.section(title):
                formatter.write_dl(rows)


class GroupedCommands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in GROUPS}
        for name, one in sorted(self.commands.items()):
            group = getattr(one, "rich_help_panel")  # noqa: B009
            sections.setdefault(group, []).append((name, one.get_short_help_str(90)))
        _write_sections(formatter, sections)


class CarefulCommand(TyperCommand):
    """Says so when a flag's value is dropped for a later one."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for one in self.get_params(ctx):
            usual = "Arguments" if one.param_type_name == "argument" else "Options"
            if record := one.get_help_record(ctx):
                sections.setdefault(getattr(one, "rich_help_panel", None) or usual, []).append(
                    record
                )
        _write_sections(formatter, sections)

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


def carry_out(job: Callable[..., Any], as_json: bool, dry_run: bool = False) -> Any:
    """Calls a job's function, and prints its Outcome as soon as play is over, or its Forecast."""
    show = methodcaller("print_json" if as_json else "show")
    if dry_run:
        return show(job(dry_run=True))
    found = job(on_results=show)
    if not as_json:
        found.show_afterwards()
    return found
