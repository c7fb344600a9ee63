"""The run folder."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from tourney.errors import InputError, RunError
from tourney.plugins.building import stored_bundle
from tourney.plugins.bundle import Bundle, write_bundles
from tourney.store.files import UNFINISHED, write_atomically, writing
from tourney.store.part import EMPTY, OWNER, SCHEMAS, EncodedPart, Part, encode
from tourney.tournament.manifest import Manifest, Record, read_manifest, read_record

MANIFEST, LEAGUE, SET_ASIDE = "run.json", "league.json", "set-aside"
_OWN_NAMES = (
    "plugins",
    *SCHEMAS,
    "standings.csv",
    "pairs.csv",
    "summary.json",
    "report.html",
    "plots",
    "games",
    "matches",
    LEAGUE,
)
_PART_NAME = re.compile(r"(\d+)-(\d+)\.parquet")


class DamagedPart(InputError):
    """A Parquet part is missing, unreadable, another run's or not what its name says."""


class FolderGone(RunError):
    """A writer's folder was deleted or replaced under it."""


class Ownership:
    """Tells whether a folder is still the one whose record, `file`, has this id."""

    def __init__(self, file: Path, identity: str) -> None:
        self._file, self._identity, self._stamp = file, identity, (0, 0)

    def require(self) -> None:
        with suppress(OSError, InputError):
            status = self._file.stat()
            stamp = (status.st_ino, status.st_ctime_ns)
            if stamp == self._stamp or read_record(self._file, Record).id == self._identity:
                self._stamp = stamp
                return
        raise FolderGone(
            f"{self._file.parent} was deleted or replaced while it was being written, so play "
            "has stopped."
        )


@dataclass
class Survey:
    """What a run folder holds."""

    parts: list[range] = field(default_factory=list)
    """The parts whose results are sound, in order."""
    damage: dict[range, str] = field(default_factory=dict)


def new_folder(out: Path | None, stem: str) -> Path:
    """Makes `out`, or else a new dated folder in ./reports."""
    try:
        if out is not None:
            out.mkdir(parents=True, exist_ok=True)
            return out
        name = f"{datetime.now():%Y-%m-%d-%H%M%S}-{re.sub(r'[^A-Za-z0-9]+', '-', stem)[:40]}".strip(
            "-"
        )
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


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The sole right to write a folder. The system releases it however the process ends."""
    lock = FileLock(path / ".lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{path} is in use: another process is writing it") from None
    except OSError as error:
        raise InputError(f"cannot write to {path}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()


def require_unused(path: Path) -> None:
    if (path / MANIFEST).exists():
        raise InputError(
            f"{path} already holds a run. Choose another --out, or use `tourney resume` on it."
        )
    for name in _OWN_NAMES:
        if (path / name).exists():
            raise InputError(
                f"{path} already holds {name}, which a run would overwrite. Choose another --out."
            )


class RunFolder:
    def __init__(
        self, path: Path, manifest: Manifest | None = None, league: Path | None = None
    ) -> None:
        """A match has no run.json and no plugins. They come from its `league`."""
        # A notebook, or even a strategy, may change the working folder.
        self.path = path.absolute()
        self.plugins = (league or self.path) / "plugins"
        self.manifest = manifest or read_manifest(path / MANIFEST)
        record = league / LEAGUE if league else self.path / MANIFEST
        self.ownership = Ownership(record, self.manifest.id.partition("/")[0])

    @classmethod
    def create(cls, path: Path, manifest: Manifest, bundles: Mapping[str, Bundle]) -> "RunFolder":
        require_unused(path)
        try:
            with writing(path / "plugins"):
                write_bundles(bundles, path / "plugins")
            write_record(path / MANIFEST, manifest)
        except BaseException:
            shutil.rmtree(path / "plugins", ignore_errors=True)
            raise
        return cls(path)

    def update(self, manifest: Manifest) -> None:
        write_record(self.path / MANIFEST, manifest)
        self.manifest = manifest

    def bundles(self) -> dict[str, Bundle]:
        sources = {entrant.source.folder: entrant.source for entrant in self.manifest.entrants}
        return {
            name: stored_bundle(source, self.plugins) for name, source in sources.items() if name
        }

    def _file(self, kind: str, blocks: range) -> Path:
        return self.path / kind / f"{blocks.start:012}-{blocks.stop:012}.parquet"

    def parts(self, kind: str = "results") -> list[range]:
        """The blocks that each file of a kind is named for, in order."""
        names = (_PART_NAME.fullmatch(path.name) for path in (self.path / kind).glob("*.parquet"))
        return [
            range(*ends) for ends in sorted((int(name[1]), int(name[2])) for name in names if name)
        ]

    def write(self, part: Part | EncodedPart) -> None:
        encoded = encode(part, self.manifest.id) if isinstance(part, Part) else part
        for kind, content in encoded.files.items():
            self.ownership.require()
            write_atomically(self._file(kind, part.blocks), content)

    def read(self, kind: str, blocks: range) -> pa.Table:
        """The columns that this release knows. Any others are passed over."""
        path, schema = self._file(kind, blocks), SCHEMAS[kind]
        required = kind == "results" or (kind == "moves" and self.manifest.config.record_moves)
        if not path.exists():
            if required:
                raise DamagedPart(f"{path} is missing")
            return EMPTY[kind]
        try:
            with path.open("rb") as file:
                table = pq.ParquetFile(file, page_checksum_verification=True).read(
                    use_threads=False
                )
            owner = (table.schema.metadata or {}).get(OWNER, b"").decode()
            table = table.select(schema.names).replace_schema_metadata()
            table = table if table.schema.equals(schema) else table.cast(schema)
            sound = not required or self._is_whole(table, blocks)
        except (OSError, KeyError, ValueError, pa.ArrowException):
            sound = False
        if not sound:
            raise DamagedPart(f"{path} is damaged")
        if not self._is_own(table, blocks, owner):
            raise DamagedPart(f"{path} is not from this run")
        return table

    def _is_whole(self, table: pa.Table, blocks: range) -> bool:
        numbers = table["block"].to_numpy()
        rows = len(numbers) // max(1, len(blocks))
        return rows > 0 and np.array_equal(
            numbers, np.repeat(np.arange(blocks.start, blocks.stop), rows)
        )

    def _is_own(self, table: pa.Table, blocks: range, owner: str) -> bool:
        if owner:
            return owner == self.manifest.id
        labels = table["strategy"].unique().to_pylist() if "strategy" in table.schema.names else []
        return blocks.stop <= self.manifest.unmarked_blocks and set(labels) <= set(
            self.manifest.labels
        )

    def survey(self) -> Survey:
        """Reads every part, to see which are sound."""
        survey = Survey()
        for blocks in self.parts():
            try:
                self.read("results", blocks)
                if survey.parts and blocks.start < survey.parts[-1].stop:
                    raise DamagedPart(
                        f"{self._file('results', blocks)} repeats blocks of another part"
                    )
                survey.parts.append(blocks)
                for kind in ("moves", "timings", "faults", "repeats"):
                    self.read(kind, blocks)
            except DamagedPart as error:
                survey.damage[blocks] = str(error)
        return survey

    def keep_only(self, parts: list[range]) -> None:
        """Sets all other parts aside, and deletes what a killed process left half written."""
        kept = set(parts)
        with writing(self.path):
            for kind in reversed(SCHEMAS):
                for path in (self.path / kind).glob(f".*{UNFINISHED}"):
                    path.unlink()
                for blocks in set(self.parts(kind)) - kept:
                    self._set_aside(self._file(kind, blocks))

    def _set_aside(self, file: Path) -> None:
        home = self.path / SET_ASIDE / file.parent.name
        home.mkdir(parents=True, exist_ok=True)
        names = (file.name if copy == 1 else f"{file.stem}.{copy}.parquet" for copy in count(1))
        with suppress(FileNotFoundError):
            file.rename(next(home / name for name in names if not (home / name).exists()))


def write_record(file: Path, record: Record) -> None:
    write_atomically(file, record.model_dump_json(indent=2) + "\n")
