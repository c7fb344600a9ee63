"""Reading a TOML file, however an editor saved it."""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from tourney.errors import InputError
from tourney.messages import quoted

MAX_BYTES = 1_000_000
MAX_DEPTH = 8
MAX_MENDED = 500  # Lines.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "cp1252"]


def _float(written: str) -> float | str:
    """10.000 is ten to TOML and ten thousand to much of Europe. As text, a count refuses it."""
    return written if re.fullmatch(r"[1-9]\d{0,2}\.000", written) else float(written)


def _mended(line: str) -> str:
    """Keys may have spaces, switches capitals, and a pasted line may have no-break spaces."""

    def mend(code: str) -> str:
        code = re.sub(
            r"(?i)(?<=[=\[,])\s*(true|false)\b(?!\s*=)", lambda word: word[0].lower(), code
        )
        return re.sub(r"(^|[{,])(\s*)(\w+(?: \w+){1,3})(?=\s*=)", r'\1\2"\3"', code)

    # The odd pieces are strings and comments, which stay as they are.
    pieces = re.split(r"""("(?:[^"\\]|\\.)*"|'[^']*'|#.*)""", line)
    pieces[::2] = [mend(code.replace("\xa0", " ")) for code in pieces[::2]]
    return "".join(pieces)


def _tolerant(text: str, number: Callable[[str], Any]) -> dict[str, Any]:
    """Only a line at which the parser stops is ever touched, so valid text keeps its meaning."""
    lines = text.split("\n")
    for _ in range(MAX_MENDED):
        try:
            return tomllib.loads("\n".join(lines), parse_float=number)
        except tomllib.TOMLDecodeError as error:
            found = re.search(r"line (\d+)", str(error))
            place = int(found[1]) - 1 if found else -1
            if (mended := _mended(lines[place])) == lines[place]:
                raise
            lines[place] = mended
    return tomllib.loads("\n".join(lines), parse_float=number)


def _parse(text: str, has_counts: bool) -> dict[str, Any]:
    try:
        return _tolerant(text, _float if has_counts else float)
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1].strip() if number else ""
        if "\\" in line:
            hint = "Put a path with backslashes in single quotes."
        elif re.search("[“”‘’]", line):  # noqa: RUF001
            hint = "Use straight quotes."
        elif re.search(r"=\s*\d+[, ]\d", line):
            hint = "Write a number without commas or spaces, as 10000 or 10_000."
        else:
            hint = 'A line reads key = value, with text in "quotes", and each key stands once.'
        raise InputError(
            f"not valid TOML: {error}{f' in {quoted(line)}' if line else ''}. {hint}"
        ) from None
    except ValueError:
        raise InputError("a number has too many digits") from None


def _too_deep(value: Any, room: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    return room == 0 or any(
        _too_deep(item, room - 1) for item in (value.values() if isinstance(value, dict) else value)
    )


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            return parse_toml(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None


def parse_toml(content: bytes, has_counts: bool = True) -> dict[str, Any]:
    if len(content) > MAX_BYTES:
        raise InputError(f"a config may be at most {MAX_BYTES:,} bytes")
    import chardet  # Only now, or it would be listed among the libraries of a strategy.

    encoding = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=MAX_BYTES)["encoding"]
    try:
        text = re.sub(r"\r+\n?", "\n", content.decode(encoding or "utf-8").strip("\ufeff\x1a"))
    except UnicodeDecodeError:
        raise InputError("this is not a text file. Save it as UTF-8.") from None
    # A key of thousands of dotted parts would keep the parser busy for minutes.
    with suppress(RecursionError):
        if not re.search(r"(?m)^[ \t\[]*(?:[\w\"' -]+\.){100}", text) and not _too_deep(
            table := _parse(text, has_counts), MAX_DEPTH
        ):
            return table
    raise InputError(f"tables and lists may be nested at most {MAX_DEPTH} deep")
