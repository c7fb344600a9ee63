"""A tournament that a user's file starts as it is imported is not played."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from linecache import getline
from typing import Any, NoReturn

import tourney
from tourney.engine.player import Unscorable
from tourney.messages import quoted

TOURNAMENTS = tourney._TOURNAMENTS


class _NoResults:
    """What such a call gives. The strategy may depend on any use of it, and so cannot play."""

    def __init__(self) -> None:
        self._refusals: list[Unscorable] = []

    def _refuse(self) -> NoReturn:
        caller = sys._getframe(2)
        statement = quoted(getline(caller.f_code.co_filename, caller.f_lineno).strip())
        refusal = Unscorable(
            "needs the results of a tournament that it starts as it is imported",
            f", in {statement}. Write what that found into the code. In a script, put the "
            'tournament under the main guard, if __name__ == "__main__":',
        )
        self._refusals.append(refusal)
        raise refusal

    def _start(self, *_: Any, on_results: object = None, **__: Any) -> "_NoResults":
        return self._refuse() if on_results else self

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self._refuse()

    def __repr__(self) -> str:
        return "[A tournament is left out here, since this file is only being imported.]"


@contextmanager
def tournaments_left_out() -> Iterator[None]:
    results = _NoResults()
    before = {name: vars(tourney)[name] for name in TOURNAMENTS if name in vars(tourney)}
    vars(tourney).update(dict.fromkeys(TOURNAMENTS, results._start))
    try:
        yield
    finally:
        for name in TOURNAMENTS:
            del vars(tourney)[name]
        vars(tourney).update(before)
    if results._refusals:  # A bare `except` has swallowed it.
        raise results._refusals[0]
