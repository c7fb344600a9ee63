"""Ctrl-C, SIGTERM and SIGHUP.

All stop play at once, but wait while it is saved or Ray is starting.
"""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def stop_signals() -> list[signal.Signals]:
    """Under nohup, SIGHUP stays ignored."""
    hangs_up = hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([signal.SIGHUP] if hangs_up else [])]


class Interrupts:
    def __init__(self) -> None:
        self.received = False
        self._held = False

    def _handle(self, number: int, frame: object) -> None:
        self.received = True
        if not self._held:
            raise KeyboardInterrupt

    def check(self) -> None:
        """Raises a swallowed interrupt again. If a strategy ate it, its games must not count."""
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
def _handled_by(handler: Callable[[int, object], None]) -> Iterator[None]:
    on_main_thread = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handler) for number in stop_signals() if on_main_thread}
    try:
        yield
    finally:
        for number, usual in before.items():
            if usual is not None:
                signal.signal(number, usual)


@contextmanager
def deferred() -> Iterator[None]:
    """Keeps the first stop back until the end. A second one does not wait."""
    came: list[int] = []

    def note(number: int, frame: object) -> None:
        came.append(number)
        if len(came) > 1:
            raise KeyboardInterrupt

    try:
        with _handled_by(note):
            yield
    finally:
        if came:
            signal.raise_signal(came[0])


@contextmanager
def sheltering_children() -> Iterator[None]:
    """Processes that start meanwhile outlive a closed terminal, until this one has saved."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def catching_interrupts() -> Iterator[Interrupts]:
    interrupts = Interrupts()
    usual_hook = sys.unraisablehook

    def hook(dropped: "sys.UnraisableHookArgs") -> None:
        # Python drops what a finaliser or a fork handler raises. `check` raises it again.
        if dropped.exc_type is not KeyboardInterrupt:
            usual_hook(dropped)

    sys.unraisablehook = hook
    try:
        with _handled_by(interrupts._handle):
            yield interrupts
    finally:
        sys.unraisablehook = usual_hook
