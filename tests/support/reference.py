"""A second, plain statement of the rules: an integer program over every possible meld.

It shares no code with the engine. Tiles are strings in notation.
"""

from collections import Counter
from functools import cache, partial
from itertools import combinations

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

FACES = [f"{colour}{number}" for colour in "rbko" for number in range(1, 14)]
# A longer run is two of these.
MELDS = [
    *(
        [f"{c}{n}" for n in range(low, low + size)]
        for c in "rbko"
        for size in (3, 4, 5)
        for low in range(1, 15 - size)
    ),
    *(
        [f"{c}{n}" for c in colours]
        for n in range(1, 14)
        for size in (3, 4)
        for colours in combinations("rbko", size)
    ),
]
USES = np.array([[face in meld for meld in MELDS] for face in FACES], dtype=float)


def words(tiles):
    return [str(tile) for tile in tiles]


def face(tile):
    return tile.removeprefix("j=")


def in_rack(tile):
    return "j" if tile.startswith("j") else tile


def worth(tile, joker_points):
    return joker_points if tile.startswith("j") else int(tile[1:])


def is_meld(tiles):
    colours, numbers = (
        [face(tile)[0] for tile in tiles],
        sorted(int(face(tile)[1:]) for tile in tiles),
    )
    run = len(set(colours)) == 1 and numbers == list(range(numbers[0], numbers[0] + len(tiles)))
    return len(tiles) >= 3 and (run or (len(set(numbers)) == 1 and len(set(colours)) == len(tiles)))


def best_weight(table, rack, weights=None, free=False, points=0):
    """The greatest total weight of a play, or 0. The unknowns: melds, real tiles laid, jokers by
    face.
    """
    loose = sum(tile.startswith("j") for tile in table) if free else 0
    fixed = Counter(face(tile) for tile in table if not (free and tile.startswith("j")))
    held, weights = Counter(rack), weights or dict.fromkeys(rack, 1)
    melds, none = len(MELDS), np.zeros(52)
    gain = np.concatenate(
        [np.zeros(melds), [weights.get(one, 0) for one in FACES], none + weights.get("j", 0)]
    )
    on_table = [fixed[one] for one in FACES]
    numbers = np.array([int(one[1:]) for one in FACES])
    rows = np.vstack(
        [
            np.hstack([USES, -np.eye(52), -np.eye(52)]),
            np.concatenate([np.zeros(melds), none, none + 1]),
            np.concatenate([numbers @ USES, none, none]),
        ]
    )
    least, greatest = [*on_table, loose, points], [*on_table, loose + held["j"], np.inf]
    lacking = np.array([not (fixed[one] or held[one]) for one in FACES]) @ USES
    most = np.concatenate(
        [4 * (lacking <= loose + held["j"]), [held[one] for one in FACES], none + 2]
    )
    possible = most > 0  # The solver takes its time even over the unknowns that are 0.
    solve = partial(
        milp,
        -gain[possible],
        constraints=LinearConstraint(rows[:, possible], least, greatest),
        bounds=Bounds(0, most[possible]),
        options={"mip_rel_gap": 0},
    )
    # The linear program is quicker, and its answer holds if it is in whole numbers.
    found = solve(integrality=0)
    if found.success and abs(found.x - found.x.round()).max() > 1e-9:
        found = solve(integrality=1)
    return max(0, -found.fun - loose * weights.get("j", 0)) if found.success else 0


@cache
def forms_melds(faces):
    """By brute force, for a sorted tuple of faces."""
    if not faces:
        return True
    have = Counter(faces)
    fitting = (meld for meld in MELDS if faces[0] in meld and all(one in have for one in meld))
    return any(forms_melds(tuple(sorted((have - Counter(meld)).elements()))) for meld in fitting)


def random_position(rng, melds, rack_size, jokers, top=13):
    """Melds and a rack from one box that has numbers up to `top`. Jokers fall anywhere."""
    box = Counter({one: 2 for one in FACES if int(one[1:]) <= top})
    table = []
    for meld in rng.sample(MELDS, len(MELDS)):
        if len(table) < melds and all(box[one] for one in meld):
            table.append(list(meld))
            box.subtract(meld)
    rack = []
    for _ in range(jokers):
        meld = rng.choice([None, *table[:2]])
        if meld is None:
            rack.append("j")
        else:
            place = rng.choice([place for place, tile in enumerate(meld) if tile[0] != "j"])
            box[meld[place]] += 1
            meld[place] = f"j={meld[place]}"
    return table, rack + rng.sample(sorted(box.elements()), min(rack_size, box.total()))


def check_solution(table, rack, laid, after, free):
    """The melds are valid, and hold exactly the table plus the laid tiles."""
    assert all(is_meld(words(meld)) for meld in after)
    assert not Counter(map(in_rack, words(laid))) - Counter(rack)
    same = in_rack if free else str
    shown = [tile for meld in after for tile in words(meld)]
    assert Counter(map(same, shown)) == Counter(map(same, table + words(laid)))
    assert not Counter(words(laid)) - Counter(shown)
