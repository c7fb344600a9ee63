"""A part: the tables of some consecutive blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tourney.masking import masked

_GAME = {"block": pa.int64(), "game": pa.int64(), "round": pa.int32()}
_INT = pa.int32()
_TEXT = pa.string()
_FLAG = pa.bool_()

# In the order of writing. A block counts as played once its results are there.
SCHEMAS = {
    "moves": pa.schema({**_GAME, "moves": pa.binary()}),
    "timings": pa.schema(
        {"block": pa.int64(), "strategy": _TEXT, "seconds": pa.float32(), "retries": _INT}
    ),
    "faults": pa.schema(
        {
            **_GAME,
            "turn": _INT,
            "seat": _INT,
            "strategy": _TEXT,
            "error": _TEXT,
            "traceback": _TEXT,
            "position": _TEXT,
            "kind": _TEXT,
        }
    ),
    # Turns that went differently when a spot check played their game again.
    "repeats": pa.schema(
        {**_GAME, "turn": _INT, "strategy": _TEXT, "first": _TEXT, "again": _TEXT}
    ),
    # Each time that an entrant's process ended by itself. The seed does not decide these.
    "deaths": pa.schema({"block": pa.int64(), "strategy": _TEXT, "cause": _TEXT}),
    # What strategies have noted, as a JSON object for each turn.
    "notes": pa.schema({**_GAME, "turn": _INT, "strategy": _TEXT, "note": _TEXT}),
    # A row for each of the results. It is added later, and can always be worked out again.
    "luck": pa.schema(
        {"block": pa.int64(), "luck": pa.float64(), "basis": pa.int64(), "playouts": _INT}
    ),
    "results": pa.schema(
        {
            **_GAME,
            "seat": _INT,
            "strategy": _TEXT,
            "score": _INT,
            "cumulative": _INT,
            "won": _FLAG,
            "started": _FLAG,
            "end": _TEXT,
            "turns": _INT,
            "penalties": _INT,
            "faults": _INT,
            "moves": _INT,
            "opened": _FLAG,
            "unopened_turns": _INT,
            "jokers_left": _INT,
            "lineup": _INT,
            "completed": _INT,
        }
    ),
}
# A column that is added to a schema gets its value for older parts here, by its name.
DEFAULTS: dict[str, object] = {"completed": 0, "kind": "", "retries": 0}

EMPTY = {kind: schema.empty_table() for kind, schema in SCHEMAS.items()}
OWNER = b"tourney.run"  # The key, in a part's metadata, of its run's id.


@dataclass(frozen=True)
class Part:
    blocks: range
    data: dict[str, pa.Table]

    def until(self, stop: int) -> "Part":
        """Without the blocks from `stop` on."""
        tables = {kind: table.filter(pc.field("block") < stop) for kind, table in self.data.items()}
        return Part(range(self.blocks.start, stop), tables)

    def masked(self, secrets: Mapping[str, str]) -> "Part":
        """Without them, in the texts that strategies have had a hand in."""
        tables = dict(self.data)
        for kind, name in (("faults", "error"), ("faults", "traceback"), ("notes", "note")):
            if secrets and len(table := tables.get(kind, ())):
                texts = pa.array([masked(text, secrets) for text in table[name].to_pylist()])
                tables[kind] = table.set_column(table.schema.get_field_index(name), name, texts)
        return Part(self.blocks, tables)


@dataclass(frozen=True)
class EncodedPart:
    blocks: range
    files: dict[str, bytes]
    """The content of each of the part's files, in the order of writing."""

    @cached_property
    def decoded(self) -> Part:
        read = {
            kind: pq.ParquetFile(pa.BufferReader(file)).read(use_threads=False)
            for kind, file in self.files.items()
        }
        return Part(
            self.blocks,
            EMPTY | {kind: table.replace_schema_metadata() for kind, table in read.items()},
        )


def known_columns(kind: str, table: pa.Table) -> pa.Table:
    """A stored table in today's schema. Columns that this release does not know are passed over."""
    schema = SCHEMAS[kind]
    for name in set(schema.names).difference(table.schema.names):
        table = table.append_column(name, pa.repeat(DEFAULTS[name], len(table)))
    table = table.select(schema.names).replace_schema_metadata()
    return table if table.schema.equals(schema) else table.cast(schema)


def encode(part: Part, owner: str) -> EncodedPart:
    files = {}
    for kind in SCHEMAS:
        if len(table := part.data[kind]):
            sink = pa.BufferOutputStream()
            marked = table.replace_schema_metadata({OWNER: owner})
            pq.write_table(marked, sink, compression="zstd", write_page_checksum=True)
            files[kind] = sink.getvalue().to_pybytes()
    return EncodedPart(part.blocks, files)


def join(parts: Sequence[Part]) -> Part:
    tables = {kind: pa.concat_tables([part.data[kind] for part in parts]) for kind in SCHEMAS}
    return Part(range(parts[0].blocks.start, parts[-1].blocks.stop), tables)
