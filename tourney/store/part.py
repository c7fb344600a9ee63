"""A part: the tables of some consecutive blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

_GAME = {"block": pa.int64(), "game": pa.int64(), "round": pa.int32()}
_INT, _TEXT, _FLAG = pa.int32(), pa.string(), pa.bool_()

# In the order of writing. A block counts as played once its results are there.
SCHEMAS = {
    "moves": pa.schema({**_GAME, "moves": pa.binary()}),
    "timings": pa.schema({"block": pa.int64(), "strategy": _TEXT, "seconds": pa.float32()}),
    "faults": pa.schema(
        {
            **_GAME,
            "turn": _INT,
            "seat": _INT,
            "strategy": _TEXT,
            "error": _TEXT,
            "traceback": _TEXT,
            "position": _TEXT,
        }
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
        }
    ),
}


@dataclass(frozen=True)
class Part:
    blocks: range
    data: dict[str, pa.Table]

    def until(self, stop: int) -> "Part":
        """Without the blocks from `stop` on."""
        tables = {kind: table.filter(pc.field("block") < stop) for kind, table in self.data.items()}
        return Part(range(self.blocks.start, stop), tables)


def join(parts: Sequence[Part]) -> Part:
    tables = {kind: pa.concat_tables([part.data[kind] for part in parts]) for kind in SCHEMAS}
    return Part(range(parts[0].blocks.start, parts[-1].blocks.stop), tables)
