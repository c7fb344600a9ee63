"""Finding students whose play is identical, whatever their code looks like."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from tourney.entrants.catalogue import bundled, bundled_candidates
from tourney.jobs.league.folder import LeagueFolder
from tourney.jobs.league.record import Member
from tourney.jobs.league.score_cache import ScoreCache
from tourney.results.run_results import Results

TURNS = 500  # Of each match, that a bundled strategy is held against.


def _groups(members: list[Member], key: Callable[[Member], bytes]) -> Iterator[list[Member]]:
    found = defaultdict(list)
    for member in members:
        found[key(member)].append(member)
    return (group for group in found.values() if len(group) > 1)


def identical_students(folder: LeagueFolder, cache: ScoreCache) -> list[list[str]]:
    record = folder.record
    sizes = record.config.players
    played = [
        one
        for one in record.students
        if all(one.blocks.get(size) and not one.reason(size) for size in sizes)
    ]
    shared: dict[int, int] = {}  # By table size, the blocks that all of them have.
    for match in (match for one in played for match in record.panel_matches(one, *sizes)):
        blocks = len(cache.scores(match))
        shared[match.players] = min(blocks, shared.get(match.players, blocks))
    if not all(shared.values()):
        return []

    def scores(member: Member) -> bytes:
        matches = record.panel_matches(member, *sizes)
        return b"".join(cache.scores(one).rows[: shared[one.players]].tobytes() for one in matches)

    def moves(member: Member) -> bytes:
        digest = hashlib.sha256()
        for run in folder.panel_runs(member, *sizes):
            end = shared[run.manifest.config.players]
            for blocks in (part for part in run.parts() if part.start < end):
                rows = run.read("moves", blocks).to_pydict()
                for block, log in zip(rows["block"], rows["moves"], strict=True):
                    digest.update(log if block < end else b"")
        return digest.digest()

    # Equal scores are quick to find, and only then are the moves read.
    alike = (same for group in _groups(played, scores) for same in _groups(group, moves))
    return sorted(sorted(member.student for member in group) for group in alike)


def bundled_alike(runs: Sequence[Results]) -> list[str]:
    """The bundled strategies that make the first entrant's play, in each of its first turns."""
    turns = [seen for run in runs for seen in islice(run.positions(run.manifest.labels[0]), TURNS)]
    return [
        name
        for name in sorted(bundled_candidates())
        if turns and all(bundled(name)().play(seen.turn) == seen.play for seen in turns)
    ]
