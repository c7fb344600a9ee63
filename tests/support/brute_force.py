"""Every play of a small position, by trying them all."""

from collections import Counter
from itertools import combinations_with_replacement, product

from tests.support.reference import FACES, face, forms_melds


def brute_force(table, rack, rules, points):
    """Every legal play, as a sorted tuple, and whether it is penalised."""
    free = rules["laid_joker"] == "free"
    held, loose = Counter(rack), sum(tile[0] == "j" for tile in table) * free
    jokers, fixed = (
        held.pop("j", 0),
        [face(tile) for tile in table if not (free and tile[0] == "j")],
    )
    near = [one for one in FACES if int(one[1:]) <= 7]
    worths = {}
    for counts in product(*(range(copies + 1) for copies in held.values())):
        real = [tile for tile, copies in zip(held, counts, strict=True) for _ in range(copies)]
        for named in (
            named
            for laid in range(jokers + 1)
            for named in combinations_with_replacement(near, laid + loose)
        ):
            if forms_melds(tuple(sorted([*fixed, *real, *named]))):
                play = tuple(
                    sorted(
                        real
                        + (["j"] * (len(named) - loose) if free else [f"j={one}" for one in named])
                    )
                )
                worths[play] = max(
                    worths.get(play, 0), sum(int(one[1:]) for one in [*real, *named])
                )
    legal = [play for play in worths if play and worths[play] >= points]
    if rules["lay_all"] == "most-tiles":
        return {play: len(play) < max(map(len, legal)) for play in legal}
    return {
        play: rules["lay_all"] != "off" and any(Counter(play) < Counter(more) for more in worths)
        for play in legal
    }
