"""The options of a grid."""

from collections.abc import Mapping
from typing import Annotated, Any

from tourney.options import Option, Texts, TournamentOptions


class GridOptions(TournamentOptions, total=False):
    vary: Annotated[
        Mapping[str, Any] | Texts,
        Option(
            "A rule setting, rules, players, rounds or LABEL.parameter.",
            "KEY=V1,V2",
            Any,
            many=True,
        ),
    ]
