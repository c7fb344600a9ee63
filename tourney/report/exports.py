"""standings.csv, pairs.csv and summary.json: the same numbers for programs."""

import json
import math
import re
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

# Where a cell may start, also for a spreadsheet that splits on semicolons or tabs.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@])')


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe makes it text."""
    return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell


def to_csv(table: pd.DataFrame) -> str:
    words = {
        name: table[name].map(_as_text)
        for name in table.columns
        if not is_numeric_dtype(table[name])
    }
    return table.assign(**words).rename(columns=_as_text).to_csv(index=False, lineterminator="\n")


def _plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return _plain(value.to_dict("records"))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def to_json(content: dict[str, Any], indent: int | None = 2) -> str:
    """Strict JSON: the infinite end of an interval is null."""
    return json.dumps(_plain(content), indent=indent, allow_nan=False)
