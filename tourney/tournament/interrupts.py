"""Ctrl-C and SIGTERM: both stop a run at once, except in the middle of saving it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interrupts:
    def __init__(self) -> None:
        self.received = False
        self._held = False

    def _handle(self, number: int, frame: object) -> None:
        self.received = True
        if not self._held:
            raise KeyboardInterrupt

    def check(self) -> None:
        """Raises again an interrupt that a strategy swallowed, before its games can count."""
        if self.received:
            raise KeyboardInterrupt

    @contextmanager
    def held(self) -> Iterator[None]:
        self._held = True
        try:
            yield
        finally:
            self._held = False


@contextmanager
def handlers_kept() -> Iterator[None]:
    """Puts the signal handlers back afterwards."""
    before = {number: signal.getsignal(number) for number in _SIGNALS}
    try:
        yield
    finally:
        for number, handler in before.items():
            if handler is not None and threading.current_thread() is threading.main_thread():
                signal.signal(number, handler)


@contextmanager
def catching_interrupts() -> Iterator[Interrupts]:
    interrupts = Interrupts()
    with handlers_kept():
        if threading.current_thread() is threading.main_thread():
            for number in _SIGNALS:
                signal.signal(number, interrupts._handle)
        yield interrupts
