"""What a strategy may note about a turn."""

from collections.abc import Mapping
from numbers import Integral, Real

from tourney.errors import InputError
from tourney.masking import known_secrets, masked
from tourney.messages import printable, quoted

MAX_KEYS = 16  # In one turn.
MAX_KEY = 40  # Characters.
MAX_TEXT = 200
# Our own note, of a turn in which a list of plays was read to its default limit and more remained.
CUT = "tourney: plays cut"

Value = bool | int | float | str | None
Note = dict[str, Value]


def _plain(value: object) -> Value:
    if getattr(value, "ndim", None) == 0:
        value = value.item()  # type: ignore[attr-defined]  # One of NumPy's or PyTorch's numbers.
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        if abs(int(value)) < 2**63:
            return int(value)
    elif isinstance(value, Real):
        return float(value)
    text = str(value)
    if len(text) > MAX_TEXT:  # What is left of a secret that is cut in two could not be found.
        text = masked(text, known_secrets())
    text = printable(text[: MAX_TEXT + 1])
    return text if len(text) <= MAX_TEXT else f"{text[: MAX_TEXT - 1]}…"


def with_values(note: Note | None, values: Mapping[str, object]) -> Note:
    for key in values:
        if not (0 < len(key) <= MAX_KEY and key.isprintable()):
            raise InputError(f"note: the key {quoted(key)} must have 1 to {MAX_KEY} characters")
    if len((values.keys() | (note or {})) - {CUT}) > MAX_KEYS:
        raise InputError(f"note: a turn may have at most {MAX_KEYS} keys")
    return (note or {}) | {key: _plain(value) for key, value in values.items()}


def users_own(note: Note) -> Note:
    return {key: value for key, value in note.items() if key != CUT}
