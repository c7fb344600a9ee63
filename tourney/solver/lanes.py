"""Four small counts in one integer, a hexadecimal digit for each colour, worked on all at once.

Red is the lowest digit: 0x0201 is one red tile and two black ones. A count is at most 7, which
leaves the top bit of each digit to catch a borrow.
"""

from tourney.jit import compiled

ONES = 0x1111
GUARDS = 0x8888
ALL = 0xFFFF


@compiled
def lane(counts: int, colour: int) -> int:
    return (counts >> (4 * colour)) & 15


@compiled
def excess(counts: int, limits: int) -> int:
    """For each colour, by how much `counts` is above `limits`, or 0."""
    difference = (counts | GUARDS) - limits
    kept = difference & GUARDS
    return difference & (kept - (kept >> 3))


@compiled
def lesser(counts: int, others: int) -> int:
    return counts - excess(counts, others)


@compiled
def total(counts: int) -> int:
    """The sum over the colours, which must be below 16."""
    return ((counts * ONES) >> 12) & 15


@compiled
def present(counts: int) -> int:
    """1 for each colour whose count is not 0."""
    return (counts | (counts >> 1) | (counts >> 2)) & ONES


@compiled
def index(counts: int) -> int:
    """A number below 625 for counts of at most 4."""
    return (
        (counts & 15) + 5 * ((counts >> 4) & 15) + 25 * ((counts >> 8) & 15) + 125 * (counts >> 12)
    )


@compiled
def next_within(counts: int, limits: int, most: int) -> int:
    """Counts up like an odometer whose wheels stop at `limits`. 0 follows the last.

    Counts whose total is above `most` are passed over.
    """
    for shift in range(0, 16, 4):
        if ((counts >> shift) & 15) < ((limits >> shift) & 15) and total(counts) < most:
            return counts + (1 << shift)
        counts &= ~(15 << shift)
    return 0
