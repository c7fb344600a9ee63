"""Secrets: the values of variables that are named like a key, a token, a secret or a password."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from tourney.errors import InputError

_WORD = r"(?:key|token|secret|password|passwd|credential)s?(?![a-z])"
_NAME = re.compile(_WORD, re.IGNORECASE)
_SETTING = re.compile(
    rf"""(?i)((?<!\w)\w{{0,40}}?{_WORD}\w*)["']?\]?\s*[=:]\s*["']?([^\s"',\\]+)"""
)
_PATH = re.compile(
    r"(~|\.+|[A-Z]:)?[/\\].*[/\\.].*|[\w/]+\.(json|pem|txt)"
)  # Of a file with the key.
_LIKE_A_KEY = re.compile(r"(?=.*[0-9]{2}|.*[0-9].*[0-9].*[0-9])(?=.*[A-Za-z])[\w+/=:-]{16,}")
SHORTEST = 6  # Letters. Anything shorter is a switch, and would be found all over a log.
LONG = 16  # A text as long as this is no ordinary word.
PIECE = 8  # Of a long secret. Less gives little away.
LONGEST_PIECE = 500


def _among(variables: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {
        value: name
        for name, value in variables
        if len(value) >= SHORTEST and _NAME.search(name) and not _PATH.fullmatch(value)
    }


def secrets_set_in(text: str) -> dict[str, str]:
    """Code and settings have many a harmless key, so only what looks like a real one counts."""
    found = _among(_SETTING.findall(text))
    return {value: name for value, name in found.items() if _LIKE_A_KEY.fullmatch(value)}


def is_named_like_a_secret(name: str) -> bool:
    return bool(_NAME.search(name))


def known_secrets(files: Iterable[str] = ()) -> dict[str, str]:
    """Each with its variable's name: those of the environment, and those of these private files."""
    variables = list(os.environ.items())
    for file in map(Path, files):
        with suppress(OSError), file.open(encoding="utf-8", errors="replace") as stream:
            variables += _SETTING.findall(text := stream.read(100_000))
            variables += [(file.name, text.strip())] if len(text.split()) == 1 else []
    return _among(variables)


def masked(text: str, secrets: Mapping[str, str]) -> str:
    """Notes, messages and logs are cut to a length, so it also finds a secret that is cut short."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "[secret]")
        if len(secret) >= LONG and (secret[:PIECE] in text or secret[-PIECE:] in text):
            text = _pieces_of(secret).sub("[secret]", text)
    return text


@lru_cache(64)
def _pieces_of(secret: str) -> re.Pattern[str]:
    """Its beginning before a cut, or its end after one."""
    sizes = range(min(len(secret), LONGEST_PIECE), PIECE - 1, -1)
    heads = "|".join(re.escape(secret[:size]) for size in sizes)
    tails = "|".join(re.escape(secret[-size:]) for size in sizes)
    return re.compile(rf"(?m)(?:{heads})(?=…|\\u2026|\.\.\.|$)|^(?:{tails})")


def secret_in(text: str, secrets: Mapping[str, str]) -> str:
    """The name of a variable whose value it holds. A plain word counts only as the whole text."""
    for secret, name in secrets.items():
        if secret in text and (secret == text or len(secret) >= LONG or not secret.isalpha()):
            return name
    return ""


def is_secret(name: object, value: object) -> bool:
    """For a strategy's own variable, which may well be a `sort_key`."""
    if not (isinstance(name, str) and isinstance(value, str) and _among([(name, value)])):
        return False
    return value in os.environ.values() or (len(value) >= LONG and not re.search(r"\s", value))


def _variable_in(value: object, secrets: Mapping[str, str]) -> str:
    if isinstance(value, Mapping):
        named = (str(key) for key, item in value.items() if is_secret(key, item))
        return next(named, "") or _variable_in(list(value.values()), secrets)
    if isinstance(value, list | tuple):
        return next(filter(None, (_variable_in(item, secrets) for item in value)), "")
    return secret_in(str(value), secrets)


def secret_refusal(holder: str, variable: str) -> InputError:
    return InputError(
        f"{holder} holds the value of {variable}, which is named like a secret, and would be "
        "stored with the results. Let the strategy read it from os.environ inside a method."
    )


def require_no_secret(holder: str, value: object) -> None:
    if variable := _variable_in(value, known_secrets()):
        raise secret_refusal(holder, variable)
