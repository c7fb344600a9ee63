"""steps.parquet: what each decision of a run's first blocks was worth."""

from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from tourney.store.run_folder import RunFolder

_FILE = "steps.parquet"
_KEY = b"tourney.steps"
STEPS = pa.schema(
    {
        **dict.fromkeys(("block", "game", "round", "turn"), pa.int64()),
        "again": pa.bool_(),
        **dict.fromkeys(("kind", "a_play", "b_play"), pa.string()),
        **dict.fromkeys(("step", "effect"), pa.float64()),
    }
)


@dataclass(frozen=True)
class Sample:
    run: str
    """The id."""
    among: int
    """The blocks that the run had."""
    blocks: int
    """The first so many were handed over."""
    hindrance: str = ""
    """Why there are none, if so."""
    deaths: tuple[tuple[str, str], ...] = ()
    """The entrant and the cause, for each process that died while they were played."""


def write_steps(folder: RunFolder, steps: pa.Table, sample: Sample) -> None:
    folder.ownership.require()
    marked = steps.replace_schema_metadata({_KEY: TypeAdapter(Sample).dump_json(sample)})
    with folder.outputs.replacing(_FILE) as file:
        pq.write_table(marked, file, compression="zstd", write_page_checksum=True)


def read_steps(folder: RunFolder) -> tuple[pa.Table, Sample] | None:
    """None if the file is absent, damaged or another run's."""
    with (
        suppress(OSError, KeyError, ValueError, pa.ArrowException),
        (folder.path / _FILE).open("rb") as file,
    ):
        table = pq.ParquetFile(file, page_checksum_verification=True).read(use_threads=False)
        sample = TypeAdapter(Sample).validate_json((table.schema.metadata or {})[_KEY])
        if sample.run == folder.manifest.id:
            return table.select(STEPS.names), sample
    return None
