"""Playing two strategies until there is a verdict."""

from collections.abc import Sequence
from typing import Annotated, Any, cast

from pydantic import BaseModel, Field

from tourney.config.request import MAX_GAMES, Margin, margin_for, request
from tourney.errors import InputError
from tourney.plugins.roster import StrategyLike
from tourney.tabletop.validation import WHOLE, validate
from tourney.tournament.manifest import Comparing
from tourney.workflows.comparison import Comparison
from tourney.workflows.running import Count, Listener, start

MARGIN_PER_ROUND = 0.25


class _Stopping(BaseModel):
    margin: Margin | None
    max_games: Annotated[int, Field(ge=1, le=MAX_GAMES), WHOLE]


def compare(
    first: StrategyLike,
    second: StrategyLike,
    *,
    field: Sequence[StrategyLike] = (),
    margin: float | str | None = None,
    max_games: Count | None = None,
    report: bool = True,
    progress: bool = True,
    on_results: Listener = None,
    **options: Any,
) -> Comparison:
    """Plays until `first` is shown better, worse or equivalent within `margin`, or for `max_games`.

    With a `field`, each takes the same seat on the same deals against it. Without, they play each
    other. The other keywords are those of `run`, where `games` is another name for `max_games`.
    """
    for key in ("strategies", "challenger"):
        if options.get(key) is not None:
            raise InputError(
                f"{key}: a comparison has none. Give two strategies, and others as the field."
            )
    limit = next(
        (games for games in (max_games, options.get("games")) if games is not None), 200_000
    )
    stopping = validate(_Stopping, {"margin": margin, "max_games": limit}, "option")
    asked = request(None, options)
    roster = asked.roster()
    names = [roster.enter_one(first).name, roster.enter_one(second).name]
    for given in field if isinstance(field, list | tuple) else [cast(StrategyLike, field)]:
        roster.enter(given)
    config = asked.config
    manifest = asked.manifest(
        roster,
        games=stopping.max_games,
        players=config.players or min(4, max(2, len(roster.entrants) - 1)),
        compare=Comparing(
            margin=margin_for(config.by, stopping.margin, MARGIN_PER_ROUND * config.rounds)
        ),
    )
    return cast(
        Comparison,
        start(asked, manifest, roster.bundles, "-vs-".join(names), report, progress, on_results),
    )
