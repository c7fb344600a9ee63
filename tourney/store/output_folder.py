"""What every kind of output folder shares: making, locking and founding it."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from filelock import Timeout

from tourney.errors import InputError, RunError
from tourney.machine import lock, shortages
from tourney.store.files import UNFINISHED, writing
from tourney.store.outputs import Outputs
from tourney.store.part import SCHEMAS
from tourney.store.records import kind_of_folder, read_record
from tourney.tournament.manifest import Record

SET_ASIDE = "set-aside"
_REPORT = ("standings.csv", "pairs.csv", "summary.json", "report.html", "plots")
_FOUNDING = f".founding{UNFINISHED}"  # While this is there, plugins/ is a stopped founding's.


class FolderGone(RunError):
    """A writer's folder was deleted or replaced under it."""


class Ownership:
    """Tells whether a folder is still the one whose record, `file`, has this id."""

    def __init__(self, file: Path, identity: str) -> None:
        self._file = file
        self._identity = identity
        self._stamp = (0, 0)

    def require(self) -> None:
        with suppress(OSError, InputError), shortages():
            status = self._file.stat()
            stamp = (status.st_ino, status.st_ctime_ns)
            if stamp == self._stamp or read_record(self._file, Record).id == self._identity:
                self._stamp = stamp
                return
        raise FolderGone(
            f"{self._file.parent} was deleted or replaced while it was being written, so play "
            "has stopped."
        )


def new_folder(out: Path | None, stem: str) -> Path:
    """Makes `out`, or else a new dated folder in ./reports."""
    try:
        if out is not None:
            out.mkdir(parents=True, exist_ok=True)
            return out
        safe = re.sub(r"[^A-Za-z0-9]+", "-", stem)[:40]
        name = f"{datetime.now():%Y-%m-%d-%H%M%S}-{safe}".strip("-")
        Path("reports").mkdir(exist_ok=True)
        for copy in count(1):
            path = Path("reports", name if copy == 1 else f"{name}-{copy}")
            with suppress(FileExistsError):
                path.mkdir()
                break
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"out: cannot make the folder {error.filename}: {cause}") from None
    return path


def _claim(marker: Path) -> None:
    """Our markers are empty."""
    if marker.is_dir() or (marker.exists() and marker.stat().st_size):
        Outputs(marker.parent).keep(marker)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The sole right to write a folder."""
    with ExitStack() as held:
        try:
            with shortages():
                _claim(path / ".lock")
                held.enter_context(lock(path / ".lock", wait=False))
        except Timeout:
            raise InputError(f"{path} is in use: another process is writing it") from None
        except OSError as error:
            raise InputError(f"cannot write to {path}: {error.strerror}") from None
        yield


def require_unused(path: Path, model: type[Record]) -> None:
    """Refuses a folder in which a new job would overwrite anything."""
    remedy = "Choose another folder."
    if other := kind_of_folder(path):
        raise InputError(f"{path} holds the results of `tourney {other}`. {remedy}")
    names = [] if (path / _FOUNDING).exists() else ["plugins"]
    names += [f"logs/{log.name}" for log in path.glob("logs/*.log")]
    names += ["logs"] if (path / "logs").is_file() else []
    for name in (*names, *SCHEMAS, *_REPORT, *model.OWN_NAMES):
        if (path / name).exists():
            raise InputError(
                f"{path} already holds {name}, which `tourney {model.JOB}` would overwrite. "
                f"{remedy}"
            )


@contextmanager
def founding(path: Path, record: Record, is_new: bool) -> Iterator[None]:
    """For writing a new folder's plugins and then its record. If that stops, it can start again."""
    with writing(path):
        if is_new:
            require_unused(path, type(record))
            _claim(path / _FOUNDING)
            (path / _FOUNDING).touch()
        yield


def write_record(outputs: Outputs, name: str, record: Record) -> None:
    outputs.write(name, record.model_dump_json(indent=2) + "\n")
