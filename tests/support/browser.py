"""The system's Chromium, kept off the network."""

import os
import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    found = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
        "--disable-sync",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=found, args=[*quiet, "--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        yield browser.new_context()  # One window for all pages, since each costs a second.
        browser.close()


@contextmanager
def opened(browser, path, width=1280, within=None, height=850):
    """The page. Afterwards, checks that it had no error and asked only for what is `within`."""
    page = browser.new_page()
    page.set_viewport_size({"width": width, "height": height})
    problems = []
    address = (within or path).resolve().as_uri()
    page.on(
        "console",
        lambda message: message.type in ("error", "warning") and problems.append(message.text),
    )
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on(
        "request",
        lambda request: request.url.startswith((address, "data:")) or problems.append(request.url),
    )
    page.goto(path.resolve().as_uri())
    yield page
    page.close()
    assert not problems
