"""The record at the top of every folder. The games mean nothing without it, so it has a spare."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from tourney.errors import InputError
from tourney.machine import shortages
from tourney.messages import notify, with_article
from tourney.store.old_formats.records import migrated
from tourney.tournament.manifest import FORMAT_VERSION, Manifest, Record

Stored = TypeVar("Stored", bound=Record)
SPARE = ".bak"


class DamagedRecord(InputError):
    """The record at the top of a folder is missing, or cannot be understood."""


def kind_of_folder(path: Path) -> str:
    """The job whose record a folder holds, which is named after it unless it says otherwise."""
    for file in sorted(path.glob("*.json")):
        with (
            suppress(OSError, ValueError, RecursionError, AttributeError),
            file.open("rb") as stream,
        ):
            if b"format_version" not in (start := stream.read(100)):
                continue  # The user's own files may be huge.
            content = json.loads(start + stream.read())
            if {"format_version", "play_version", "created"} <= content.keys():
                return str(content.get("job", file.stem))
    return ""


def read_record(path: Path, model: type[Stored]) -> Stored:
    try:
        with shortages():
            content = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        if model is not Manifest or path.with_name(path.name + SPARE).exists():
            raise DamagedRecord(f"{path} is missing") from None
        cause = f"is not a run folder: it has no {path.name}"
        if kind := kind_of_folder(path.parent):
            cause = f"is {with_article(kind)}, not a run. `tourney {kind}` goes on with it."
        raise InputError(f"{path.parent} {cause}") from None
    except (OSError, ValueError, RecursionError) as error:
        raise DamagedRecord(f"{path} cannot be read: {error}") from None
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise DamagedRecord(f"{path} is damaged: it has no format_version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path.parent} has format version {version}, which is newer than this release's "
            f"{FORMAT_VERSION}. Upgrade rummy-tourney to open it."
        )
    try:
        return model.model_validate(migrated(model.JOB, content))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise DamagedRecord(f"{path} is damaged: {place}: {first['msg']}") from None


def holds(folder: Path, model: type[Record]) -> bool:
    return any((folder / name).is_file() for name in (model.FILE, model.FILE + SPARE))


def record_in(folder: Path, model: type[Stored]) -> Stored:
    try:
        return read_record(folder / model.FILE, model)
    except DamagedRecord as damage:
        with suppress(InputError):
            record = read_record(folder / (model.FILE + SPARE), model)
            notify(f"{damage}. Its spare copy, {model.FILE + SPARE}, is used.")
            return record
        raise DamagedRecord(f"{damage}. Mend or restore it. The games are untouched.") from None
