"""Options that several commands share. Counts are text here, so that 1e5 and 10_000 work as in a
config.
"""

from typing import Annotated, Any

from typer import Argument, Context, Option

Spec = Annotated[
    str,
    Argument(
        metavar="SPEC",
        help="NAME, file.py, file.py::NAME or bot.toml, then optionally :key=value,...",
    ),
]
Folder = Annotated[str, Argument(metavar="DIR", help="A run folder.")]
Rounds = Annotated[str | None, Option(metavar="N", help="Rounds in a game. Default: 4.")]
Players = Annotated[str | None, Option(metavar="N", help="Seats at the table, 2 to 4.")]
Seed = Annotated[
    str | None, Option(metavar="N", help="A number, or random. The same seed gives the same games.")
]
By = Annotated[str | None, Option(metavar="points|wins", help="What counts. Default: points.")]
Margin = Annotated[
    str | None,
    Option(metavar="X", help="What counts as equal: points a game, or a share of wins such as 1%."),
]
Strategies = Annotated[
    list[str] | None,
    Option(
        "--strategy", "-s", metavar="SPEC", help="An entrant, or a pattern of files. Repeatable."
    ),
]
Rules = Annotated[str | None, Option(metavar="PRESET", help="rummy-cube (the default) or classic.")]
Plugins = Annotated[
    list[str] | None, Option(metavar="PATH", help="A file or folder of strategies. Repeatable.")
]
Workers = Annotated[
    str | None,
    Option(metavar="N", help="Ray workers. Default: one for each core. 0 plays without Ray."),
]
Address = Annotated[str | None, Option(metavar="HOST:PORT", help="Join a running Ray cluster.")]
Out = Annotated[
    str | None,
    Option(metavar="DIR", help="The folder for the results. Default: a new one in ./reports."),
]
Strict = Annotated[bool, Option("--strict", help="Stop at a strategy's first fault.")]
MoveSeconds = Annotated[
    str | None,
    Option(metavar="N", help="The longest that one move may take. Default: 30."),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def keywords(context: Context, *own: str) -> dict[str, Any]:
    """The options that were given, as keywords of the workflow. `own` are those for the command
    itself.
    """
    given = {key: value for key, value in context.params.items() if key not in own}
    return {key: value for key, value in given.items() if value not in (None, False, (), [])}
