"""A run's folder: run.json, the plugins, and the parts."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tourney.entrants.files import Bundle
from tourney.errors import InputError
from tourney.machine import shortages
from tourney.messages import notify
from tourney.store.files import write_atomically, writing
from tourney.store.output_folder import SET_ASIDE, Ownership, write_record
from tourney.store.outputs import Outputs, set_aside
from tourney.store.part import EMPTY, OWNER, SCHEMAS, EncodedPart, Part, encode, known_columns
from tourney.store.plugins import Plugins
from tourney.store.records import record_in
from tourney.tournament.manifest import Manifest
from tourney.tournament.schedule import Schedule

_PART_NAME = re.compile(r"(\d+)-(\d+)\.parquet")


UNSAVED = ".unsaved"


class DamagedPart(InputError):
    """A Parquet part is missing, unreadable, another run's or not what its name says."""


@dataclass
class Survey:
    """What a run folder holds."""

    parts: list[range] = field(default_factory=list)
    """The parts whose results are sound, in order."""
    damage: dict[range, str] = field(default_factory=dict)

    @property
    def sound(self) -> list[range]:
        """The parts that have no damaged file at all."""
        return [blocks for blocks in self.parts if blocks not in self.damage]

    @property
    def reach(self) -> int:
        return max((blocks.stop for blocks in self.sound), default=0)


class RunFolder:
    def __init__(
        self,
        path: Path,
        manifest: Manifest | None = None,
        of_job: tuple[Plugins, Ownership] | None = None,
    ) -> None:
        """One that is a part of a larger job lies two folders below it, and shares its plugins."""
        self.path = path.absolute()
        self.outputs = Outputs(self.path)
        self.manifest = manifest or record_in(path, Manifest)
        around = self.path.parent.parent
        is_part = not (self.path / "plugins").exists() and (around / "plugins").exists()
        self.plugins, self.ownership = of_job or (
            Plugins(around if is_part else self.path),
            Ownership(self.path / Manifest.FILE, self.manifest.id),
        )

    def take_up(self) -> list[range]:
        """Makes the folder ready to be played on, and gives its sound parts."""
        survey = self.survey()
        for message in survey.damage.values():
            notify(f"{message}. It goes to {SET_ASIDE}/, and its blocks will be played again.")
        self.keep_only(survey.sound)
        return survey.sound

    def describe(self) -> None:
        """Gives a part of a larger job a record of its own, so that it opens as a run."""
        self.ownership.require()
        write_record(self.outputs, Manifest.FILE, self.manifest)

    @property
    def games_left(self) -> int:
        schedule = Schedule.of(self.manifest)
        played = sum(map(len, self.parts())) * schedule.games_per_block
        return max(0, schedule.whole(self.manifest.config.games) - played)

    def bundles(self) -> dict[str, Bundle]:
        return self.plugins.bundles(self.manifest.entrants)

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
        self.clear_unsaved(part.blocks)

    @property
    def unsaved(self) -> Path:
        """Holds the finished games of slow entrants until their blocks are whole."""
        return self.path / UNSAVED

    def clear_unsaved(self, blocks: range) -> None:
        size = Schedule.of(self.manifest).games_per_block
        with suppress(OSError):
            for file in self.unsaved.glob("*.json"):
                if file.stem.isdecimal() and int(file.stem) // size in blocks:
                    file.unlink()
            self.unsaved.rmdir()

    def read(self, kind: str, blocks: range) -> pa.Table:
        path = self._file(kind, blocks)
        required = kind == "results" or (kind == "moves" and self.manifest.config.record_moves)
        if not path.exists():
            if required:
                raise DamagedPart(f"{path} is missing")
            return EMPTY[kind]
        try:
            with shortages(), path.open("rb") as file:
                # A part is small, so other threads would only add to the wait.
                stored = pq.ParquetFile(file, pre_buffer=False, page_checksum_verification=True)
                table = stored.read(use_threads=False)
            owner = (table.schema.metadata or {}).get(OWNER, b"").decode()
            table = known_columns(kind, table)
            sound = not required or self._is_whole(table, blocks)
        except (OSError, KeyError, ValueError, pa.ArrowException):
            sound = False
        if not sound:
            raise DamagedPart(f"{path} is damaged")
        if not self._is_own(table, blocks, owner):
            raise DamagedPart(f"{path} is not from this run")
        return table

    def luck(self, blocks: range) -> pa.Table:
        """Of a part. It has no rows if it is missing or damaged."""
        with suppress(DamagedPart):
            if self._is_whole(table := self.read("luck", blocks), blocks):
                return table
        return EMPTY["luck"]

    def results_and_luck(self, blocks: range) -> pa.Table:
        """The luck is null where it has not been worked out."""
        results, luck = self.read("results", blocks), self.luck(blocks)["luck"]
        fits = len(luck) == len(results)
        return results.append_column("luck", luck if fits else pa.nulls(len(results), luck.type))

    def scores_and_faults(self, blocks: range) -> Part:
        return Part(blocks, {kind: self.read(kind, blocks) for kind in ("results", "faults")})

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
                for kind in (kind for kind in SCHEMAS if kind not in ("results", "luck")):
                    self.read(kind, blocks)
            except DamagedPart as error:
                survey.damage[blocks] = str(error)
        return survey

    def keep_only(self, parts: list[range]) -> None:
        """Sets all other parts aside."""
        with writing(self.path):
            for kind in reversed(SCHEMAS):
                for blocks in set(self.parts(kind)).difference(parts):
                    set_aside(self._file(kind, blocks), self.path / SET_ASIDE / kind)
