"""The rule settings and their presets."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from tourney.errors import InputError, at
from tourney.messages import quoted
from tourney.spelling import spelt_as
from tourney.tabletop.validation import WHOLE, validate

PRESETS: dict[str, dict[str, Any]] = {
    "rummy-cube": {},
    "classic": {
        "joker_points": 30,
        "laid_joker": "free",
        "lay_all": "off",
        "game_winner": "rounds",
    },
    "must-lay": {"holding_back": "forbidden"},
}


class Rules(BaseModel):
    """The settings in force. `Rules.of("classic")` gives a preset."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    preset: Literal["rummy-cube", "classic", "must-lay"] = "rummy-cube"
    rack_size: Annotated[int, Field(ge=3, le=20), WHOLE] = 14
    jokers: Annotated[int, Field(ge=0, le=2), WHOLE] = 2
    opening_points: Annotated[int, Field(ge=0, le=60), WHOLE] = 30
    joker_points: Annotated[int, Field(ge=0, le=200), WHOLE] = 50
    laid_joker: Literal["fixed", "free"] = "fixed"
    lay_all: Literal["nothing-left", "most-tiles", "off"] = "nothing-left"
    penalty_tiles: Annotated[int, Field(ge=1, le=20), WHOLE] = 7
    game_winner: Literal["score", "rounds"] = "score"
    on_fault: Literal["forfeit", "pass"] = "forfeit"
    opening_turn: Literal["ends", "continues"] = "ends"
    holding_back: Literal["penalty", "forbidden"] = "penalty"

    @model_validator(mode="after")
    def _is_a_game(self) -> Self:
        if self.holding_back == "forbidden" and self.lay_all == "off":
            raise ValueError('holding_back = "forbidden" cannot go with lay_all = "off"')
        return self

    def __init__(self, **settings: Any) -> None:
        super().__init__(**{**PRESETS.get(str(settings.get("preset")), {}), **settings})

    @staticmethod
    def of(given: "RulesLike") -> "Rules":
        """Rules from a preset's name, or from settings that may include `preset`."""
        if isinstance(given, Rules):
            return given
        with at("rules"):
            if isinstance(given, str):
                return Rules(preset=spelt_as(given, PRESETS, "preset"))
            if not isinstance(given, Mapping):
                raise InputError(f"{quoted(given)} must be a preset's name or a table of settings")
            return validate(Rules, given, "setting")

    def changes(self) -> dict[str, Any]:
        """The settings that are not the preset's."""
        usual = dict(Rules(preset=self.preset))
        return {key: value for key, value in self if value != usual[key]}

    def __str__(self) -> str:
        return ", ".join(
            [self.preset, *(f"{key}={value}" for key, value in self.changes().items())]
        )

    def __setstate__(self, state: dict[Any, Any]) -> None:
        # A stored strategy may hold rules from before a setting existed.
        super().__setstate__(state | {"__dict__": dict(Rules()) | state["__dict__"]})


RulesLike = Rules | str | Mapping[str, Any]
