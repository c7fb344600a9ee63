"""The event loop on which a process runs its strategies' `async def play`."""

import asyncio
from collections.abc import Awaitable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any

MOST_THREADS = 1024


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """It lasts, since a client keeps its connections from call to call."""
    loop = asyncio.new_event_loop()
    # The usual few threads would limit the calls of a strategy that uses asyncio.to_thread.
    loop.set_default_executor(ThreadPoolExecutor(MOST_THREADS))
    return loop


def started(answer: Awaitable[Any]) -> "asyncio.Future[Any]":
    return asyncio.ensure_future(answer, loop=_loop())


def wait_for_one(calls: Collection["asyncio.Future[Any]"], seconds: float) -> None:
    if pending := [call for call in calls if not call.done()]:
        waiting = asyncio.wait(pending, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        with suppress(SystemExit):  # The call that raised it keeps it too.
            _loop().run_until_complete(waiting)


def awaited(answer: Awaitable[Any]) -> Any:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        is_busy = False
    else:
        is_busy = True  # As in a notebook, or in a playout within a call.
    if not is_busy:
        return _loop().run_until_complete(answer)
    with ThreadPoolExecutor(1) as thread:
        if _loop().is_running():
            return thread.submit(asyncio.run, answer).result()  # type: ignore[arg-type]
        return thread.submit(_loop().run_until_complete, answer).result()
