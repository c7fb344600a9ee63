"""The settings that a folder stores. Their fields are made from the options' declarations."""

from typing import Annotated, Any, Literal, Optional

from pydantic import BaseModel, ConfigDict, Field, create_model

from tourney.options import EffectOptions, Option, TournamentOptions, declared

Measure = Literal["points", "wins", "skill"]


def _field(option: Option) -> tuple[Any, Any]:
    kind: Any = option.kind
    if isinstance(kind, tuple):
        kind = Literal[option.stored if isinstance(option.stored, tuple) else kind]
    else:
        kind = Annotated[kind, Field(ge=option.least, gt=option.above, le=option.most)]
    if option.many:
        return list[kind], []
    return (Optional[kind] if option.default is None else kind), option.default  # noqa: UP045


def stored_options(*groups: type) -> Any:
    """A model with a field for each stored option. A folder that lacks one gets its default."""
    every = {name: option for group in groups for name, option in declared(group).items()}
    fields: dict[str, Any] = {name: _field(one) for name, one in every.items() if one.stored}
    return create_model("StoredOptions", **fields)


class Comparing(BaseModel, frozen=True):
    """The first two entrants are compared until there is a verdict. Any others are the field."""

    margin: float = Field(ge=0)


class Settings(stored_options(TournamentOptions, EffectOptions)):  # type: ignore[misc]
    """Of one tournament. The stored options that only its job has are kept as extra fields."""

    model_config = ConfigDict(frozen=True, extra="allow")

    # These two have no default as options, and a stored tournament cannot do without them.
    players: int = Field(ge=2, le=4)
    seed: int = Field(0, ge=0, lt=2**63)
    seat_by_seat: bool = Field(False, exclude=True)
    """The first entrant takes each seat in turn, against copies of the second."""
    one_of_many: bool = Field(False, exclude=True)
    """Many such tournaments take turns, so each gets few processes and few spot checks."""
    confidential: bool = Field(False, exclude=True)
    """Its seed, its paths and what its strategies print stay out of pages and the terminal."""
    compare: Comparing | None = None
    earlier_games: list[int] = Field(default_factory=list)
    """What `games` was before each extension."""
