"""The short wait before a sleep, on a clock that the tests move themselves."""

import pytest

from tourney.children.spinning import LONGEST_SECONDS, Spinner


class Pipe:
    """Each look takes `seconds`, and the look numbered `ready` finds a message."""

    def __init__(self):
        self.now, self.looks, self.seconds, self.ready = 100.0, 0, 0.0, None

    def poll(self, timeout):
        assert timeout == 0
        self.now += self.seconds
        self.looks += 1
        return [(3, 1)] if self.looks == self.ready else []


@pytest.fixture
def pipe(monkeypatch):
    pipe = Pipe()
    monkeypatch.setattr("tourney.children.spinning.monotonic", lambda: pipe.now)
    return pipe


def test_a_message_ends_the_spins(pipe):
    pipe.ready = 4
    assert (Spinner(pipe.poll, 150).look(), pipe.looks) == ([(3, 1)], 4)


@pytest.mark.parametrize(
    ("spins", "seconds", "looks"), [(0, 0, 0), (150, 0, 150), (150, LONGEST_SECONDS * 0.4, 3)]
)
def test_spins_are_bounded_by_a_count_and_by_time(pipe, spins, seconds, looks):
    pipe.seconds = seconds
    assert (Spinner(pipe.poll, spins).look(), pipe.looks) == ([], looks)


@pytest.mark.parametrize(("lost_seconds", "looks"), [(0.002, 150), (0.02, 0), (60, 150)])
def test_it_rests_only_just_after_a_long_loss_of_the_core(pipe, lost_seconds, looks):
    spinner = Spinner(pipe.poll, 150)
    pipe.seconds = lost_seconds
    spinner.look()
    pipe.looks, pipe.seconds = 0, 0
    spinner.look()
    assert pipe.looks == looks
    pipe.now, pipe.looks = pipe.now + 1, 0
    spinner.look()
    assert pipe.looks == 150
