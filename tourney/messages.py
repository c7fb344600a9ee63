"""How messages show a user's text and paths, and where notices go."""

import logging
from pathlib import Path

# Notices and warnings. Unless the caller has set up logging, they go to standard error.
notify = logging.getLogger("tourney").warning


def printable(text: str, keep: str = "") -> str:
    """`text` with its control characters spelt out, so that it cannot steer a terminal."""
    return "".join(
        letter if letter.isprintable() or letter in keep else repr(letter)[1:-1] for letter in text
    )


def nearby(path: Path) -> Path:
    """A path as people want to read it: relative, if it is below the working folder."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def quoted(value: object) -> str:
    """A value as a message shows it: short, and on one line."""
    text = value if isinstance(value, str) else repr(value)
    text = printable(text[:200])
    text = text if len(text) <= 80 else text[:77] + "..."
    return f'"{text}"' if isinstance(value, str) else text


def with_article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"
