"""A tournament that a user's file starts as it is imported is not played."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from linecache import getline
from typing import Any, NoReturn

import tourney
from tourney.engine.player import Unscorable
from tourney.failures import Failure, Kind
from tourney.messages import quoted

TOURNAMENTS = tourney._TOURNAMENTS


class NoResults:
    """What such a call gives. The strategy may depend on any use of it, and so cannot play."""

    def __init__(self) -> None:
        self.refusals: list[Unscorable] = []

    def _refuse(self) -> NoReturn:
        caller = sys._getframe(2)
        statement = quoted(getline(caller.f_code.co_filename, caller.f_lineno).strip())
        refusal = Unscorable(Failure(Kind.TOURNAMENT, statement))
        self.refusals.append(refusal)
        raise refusal

    def _start(self, *_: Any, on_results: object = None, **__: Any) -> "NoResults":
        return self._refuse() if on_results else self

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self._refuse()

    def __getitem__(self, key: object) -> NoReturn:
        self._refuse()

    def __repr__(self) -> str:
        return "[A tournament is left out here, since this file is only being imported.]"


@contextmanager
def tournaments_left_out() -> Iterator[NoResults]:
    results = NoResults()
    before = {name: vars(tourney)[name] for name in TOURNAMENTS if name in vars(tourney)}
    vars(tourney).update(dict.fromkeys(TOURNAMENTS, results._start))
    try:
        yield results
    finally:
        for name in TOURNAMENTS:
            del vars(tourney)[name]
        vars(tourney).update(before)
    if results.refusals:  # A bare `except` has swallowed it.
        raise results.refusals[0]
