"""The run folder."""

import json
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

from tourney.errors import InputError
from tourney.plugins.building import stored_bundle
from tourney.plugins.bundle import Bundle, write_bundles
from tourney.store.files import UNFINISHED, write_atomically, writing
from tourney.store.part import SCHEMAS, Part
from tourney.tournament.manifest import Manifest, read_manifest

MANIFEST = "run.json"
_OWN_NAMES = (
    "plugins",
    *SCHEMAS,
    "standings.csv",
    "pairs.csv",
    "summary.json",
    "report.html",
    "plots",
    "games",
)
_PART_NAME = re.compile(r"(\d+)-(\d+)\.parquet")


class DamagedPart(InputError):
    """A Parquet part is missing, unreadable or not what its name says."""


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
    def __init__(self, path: Path) -> None:
        # A notebook, or even a strategy, may change the working folder.
        self.path = path.absolute()
        self.plugins = self.path / "plugins"
        self.manifest = read_manifest(path / MANIFEST)

    @classmethod
    def create(cls, path: Path, manifest: Manifest, bundles: Mapping[str, Bundle]) -> "RunFolder":
        require_unused(path)
        try:
            with writing(path / "plugins"):
                write_bundles(bundles, path / "plugins")
            _write_manifest(path, manifest)
        except BaseException:
            shutil.rmtree(path / "plugins", ignore_errors=True)
            raise
        return cls(path)

    def update(self, manifest: Manifest) -> None:
        _write_manifest(self.path, manifest)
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

    def write(self, part: Part) -> None:
        for kind in SCHEMAS:
            if len(part.data[kind]):
                sink = pa.BufferOutputStream()
                pq.write_table(part.data[kind], sink, compression="zstd", write_page_checksum=True)
                write_atomically(self._file(kind, part.blocks), sink.getvalue().to_pybytes())

    def read(self, kind: str, blocks: range) -> pa.Table:
        path = self._file(kind, blocks)
        required = kind == "results" or (kind == "moves" and self.manifest.config.record_moves)
        if not path.exists():
            if required:
                raise DamagedPart(f"{path} is missing")
            return SCHEMAS[kind].empty_table()
        try:
            with path.open("rb") as file:
                table = pq.ParquetFile(file, page_checksum_verification=True).read(
                    use_threads=False
                )
            sound = table.schema.equals(SCHEMAS[kind])
            if sound and required:
                numbers = table["block"].to_numpy()
                rows = len(numbers) // len(blocks)
                sound = rows > 0 and np.array_equal(
                    numbers, np.repeat(np.arange(blocks.start, blocks.stop), rows)
                )
        except (OSError, ValueError, ZeroDivisionError, pa.ArrowException):
            sound = False
        if not sound:
            raise DamagedPart(f"{path} is damaged")
        return table

    def survey(self) -> Survey:
        """Reads every part, to see which are sound."""
        survey = Survey()
        for blocks in self.parts():
            try:
                if survey.parts and blocks.start < survey.parts[-1].stop:
                    raise DamagedPart(
                        f"{self._file('results', blocks)} repeats blocks of another part"
                    )
                self.read("results", blocks)
                survey.parts.append(blocks)
                for kind in ("moves", "timings", "faults"):
                    self.read(kind, blocks)
            except DamagedPart as error:
                survey.damage[blocks] = str(error)
        return survey

    def keep_only(self, parts: list[range]) -> None:
        """Deletes all other parts, and what a killed process left half written."""
        kept = set(parts)
        with writing(self.path):
            for kind in reversed(SCHEMAS):
                for path in (self.path / kind).glob(f".*{UNFINISHED}"):
                    path.unlink()
                for blocks in set(self.parts(kind)) - kept:
                    self._file(kind, blocks).unlink(missing_ok=True)


def _write_manifest(path: Path, manifest: Manifest) -> None:
    write_atomically(path / MANIFEST, json.dumps(manifest.model_dump(mode="json"), indent=2) + "\n")
