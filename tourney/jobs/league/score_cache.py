"""The scores of a league's matches, read from their parts once and then kept in one file."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tourney.errors import InputError
from tourney.jobs.league.folder import LeagueFolder
from tourney.jobs.league.ranking.scores import COLUMNS, MatchScores
from tourney.jobs.league.record import Match
from tourney.messages import notify
from tourney.store.run_folder import DamagedPart, RunFolder

CACHE = ".scores.parquet"
_SCHEMA = pa.schema({"match": pa.string(), "stamp": pa.string(), "blocks": pa.binary()})


class ScoreCache:
    """The file only saves time. An entry counts for as long as its match's files are untouched."""

    def __init__(self, folder: LeagueFolder) -> None:
        self._folder = folder
        self._scores: dict[str, MatchScores] = {}
        self._cached: dict[str, dict[str, Any]] = {}
        with suppress(OSError, pa.ArrowException), (folder.path / CACHE).open("rb") as file:
            stored = pq.ParquetFile(file, page_checksum_verification=True).read(use_threads=False)
            if stored.schema.equals(_SCHEMA):
                self._cached = {row["match"]: row for row in stored.drop_null().to_pylist()}

    def scores(self, match: Match) -> MatchScores:
        """Of the blocks from 0 up to the first that is missing or damaged."""
        if (key := match.key) not in self._scores:
            stamp = self._folder.stamp(key)
            if (row := self._cached.get(key)) and row["stamp"] == stamp:
                self._scores[key] = MatchScores(np.frombuffer(row["blocks"]).reshape(-1, COLUMNS))
            else:
                self.set(match, self.read(match) if stamp else MatchScores())
        return self._scores[key]

    def read(self, match: Match) -> MatchScores:
        folder = self._folder.match(match)
        scores = MatchScores()
        for blocks in folder.parts():
            try:
                if blocks.start == len(scores):
                    folder.read("moves", blocks)
                    tables = {kind: folder.read(kind, blocks) for kind in ("deaths", "timings")}
                    tables["results"] = folder.results_and_luck(blocks)
                    scores = scores.extended(tables, folder.manifest)
            except DamagedPart as error:
                notify(f"{error}. Its blocks are left out until they are played again.")
        return scores

    def set(self, match: Match, scores: MatchScores) -> None:
        self._scores[match.key] = scores
        self._cached.pop(match.key, None)

    def forget(self, match: Match) -> None:
        """It is read from its parts when it is next wanted."""
        self._scores.pop(match.key, None)
        self._cached.pop(match.key, None)

    def save(self) -> None:
        """Only for the league's writer, when all that it has played is stored."""
        fresh = [key for key, one in self._scores.items() if len(one) and key not in self._cached]
        for key in fresh:
            blocks = self._scores[key].rows.tobytes()
            self._cached[key] = {"match": key, "stamp": self._folder.stamp(key), "blocks": blocks}
        if fresh:
            with self._folder.outputs.replacing(CACHE) as file:
                table = pa.Table.from_pylist(list(self._cached.values()), _SCHEMA)
                pq.write_table(table, file, compression="zstd", write_page_checksum=True)


def checked_matches(folder: LeagueFolder) -> Iterator[RunFolder]:
    """Each stored match, once the league's own account of them has been held against it."""
    record = folder.record
    cache = ScoreCache(folder)
    for match in folder.stored_matches():
        yield folder.match(match)
        if not np.array_equal(cache.scores(match).rows, cache.read(match).rows):
            raise InputError(f"The cached scores of {match.key} are not those of its parts.")
    for member in (member for member in record.members if not member.broken):
        for players, blocks in member.blocks.items():
            if min(map(len, map(cache.scores, record.panel_matches(member, players)))) < blocks:
                raise InputError(f"Some games of {member.label} at {players} seats are missing.")
