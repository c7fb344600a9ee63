"""The kinds of play that the champion chooses between: all that it can, or very little."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations

from tourney import IllegalPlay, Play, Tile, Turn

Tiles = tuple[Tile, ...]


def points(tile: Tile) -> float:
    return tile.points + 0.01


def worth(tiles: Iterable[Tile]) -> int:
    return sum(tile.points for tile in tiles)


def _plain_melds(rack: Tiles) -> Iterator[Tiles]:
    """The groups and the short runs that the rack holds without a joker."""
    faces = [tile for tile in dict.fromkeys(rack) if not tile.is_joker]
    for start, first in enumerate(faces):
        alike = [tile for tile in faces[start + 1 :] if tile.number == first.number]
        for size in (2, 3):
            yield from ((first, *others) for others in combinations(alike, size))
        for end, last in enumerate(faces[start + 2 : start + 5], start + 2):
            if last.colour == first.colour and last.number - first.number == end - start:
                yield tuple(faces[start : end + 1])


def _openings(turn: Turn) -> Iterator[list[Tiles]]:
    melds = list(_plain_melds(turn.rack))
    for openings in (melds, (one + other for one, other in combinations(melds, 2))):
        yield [tiles for tiles in openings if worth(tiles) >= turn.rules.opening_points]


def small_plays(turn: Turn, most: Play) -> Iterator[Play]:
    """Plays that give the others little to build with, the least first. `most` is the largest.

    A tile counts double if nobody else can hold its twin.
    """
    unseen = set(turn.unseen)

    def gift(tiles: Tiles) -> tuple[int, int]:
        return sum(1 if tile in unseen else 2 for tile in tiles), -worth(tiles)

    singles: list[Tiles] = [(tile,) for tile in dict.fromkeys(most.laid) if not tile.is_joker]
    for choices in _openings(turn) if turn.opening else [[*singles, *_plain_melds(turn.rack)]]:
        for tiles in sorted(choices, key=gift):
            with suppress(IllegalPlay):
                yield turn.lay(tiles)
    yield turn.best_play(points, keep="j") or most
