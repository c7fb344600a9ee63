"""Options that several commands share. Counts are text here, so that 1e5 and 10_000 work as in a
config.
"""

from typing import Annotated

from typer import Argument, Option

Spec = Annotated[
    str,
    Argument(metavar="SPEC", help="NAME, file.py or file.py::NAME, then optionally :key=value,..."),
]
Folder = Annotated[str, Argument(metavar="DIR", help="A run folder.")]
Rounds = Annotated[str | None, Option(metavar="N", help="Rounds in a game. Default: 4.")]
Players = Annotated[str | None, Option(metavar="N", help="Seats at the table, 2 to 4.")]
Seed = Annotated[
    str | None, Option(metavar="N", help="The same seed gives the same games. Default: 0.")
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
    str | None, Option(metavar="N", help="End the run if one move takes longer. Default: 30.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
