"""The options of an author's tools."""

from typing import TYPE_CHECKING, Annotated

from tourney.options import (
    ClockOptions,
    GameOptions,
    LimitOptions,
    PluginOptions,
    RuleOptions,
    SeatOptions,
    specs_option,
)

if TYPE_CHECKING:
    from tourney.options import Specs


class SittingOptions(SeatOptions, GameOptions, total=False):
    pass


class ListingOptions(PluginOptions, LimitOptions, total=False):
    pass


class CheckOptions(ListingOptions, ClockOptions, total=False):
    pass


class SolveOptions(RuleOptions, CheckOptions, total=False):
    ask: Annotated["Specs", specs_option("Show what this strategy would play.")]
