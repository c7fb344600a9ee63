import signal
import sys

import pytest

from tourney.workers.interrupts import catching_interrupts, deferred

pytestmark = pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])


def stop_while_deferred(stop, times, reached):
    with catching_interrupts(), deferred():
        for _ in range(times):
            signal.raise_signal(stop)
        reached.append("the end")


@pytest.mark.parametrize(("times", "expected"), [(1, ["the end"]), (2, [])])
def test_a_deferred_stop_comes_at_the_end_unless_it_is_repeated(stop, times, expected):
    reached, usual = [], signal.getsignal(stop)
    with pytest.raises(KeyboardInterrupt):
        stop_while_deferred(stop, times, reached)
    assert (reached, signal.getsignal(stop)) == (expected, usual)


def test_a_stop_that_lands_in_a_finaliser_is_neither_lost_nor_printed(stop, monkeypatch):
    class Finalised:
        def __del__(self):
            signal.raise_signal(stop)

    printed = []
    monkeypatch.setattr(sys, "unraisablehook", printed.append)
    with catching_interrupts() as interrupts:
        Finalised()
        with pytest.raises(KeyboardInterrupt):
            interrupts.check()
    assert printed == []
