"""The plan of a league: the next stage of each match that is still open."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from tourney.engine.player import OUTSIDE
from tourney.entrants.entrant import BUNDLED
from tourney.errors import RunError
from tourney.jobs.league.folder import PRACTICE, LeagueFolder
from tourney.jobs.league.public_board import Site
from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.ranking.scores import FAULTS
from tourney.jobs.league.record import Match, Out
from tourney.jobs.league.results import League
from tourney.jobs.league.score_cache import ScoreCache
from tourney.jobs.league.terminal import LiveBoard
from tourney.playing.play_loop import Planner, Stage
from tourney.playing.rechecks import Recheck, busiest_block
from tourney.report.commands import command
from tourney.workers.faults import BrokenWatch, StrategyFailure
from tourney.workers.job import Batch, Job

FAULTY_PRACTICE = 16  # Blocks, so that a student's fault is likely to show in them too.


class LeaguePlanner(Planner):
    """An entrant plays one match after another, so the same failure always puts it out."""

    def __init__(self, folder: LeagueFolder, cache: ScoreCache, site: Site | None) -> None:
        self._folder = folder
        self._record = folder.record
        self._cache = cache
        self._site = site
        self._exhibits = bool(site or self._record.students)
        self._not_shown: set[str] = set()  # Exhibitions that failed.
        self._logs = folder.logs
        for member in self._record.members:
            if member.broken and member.broken not in self._logs.read(member.label):
                self._logs.add(member.label, f"{member.broken}\n")
        self._matches: dict[Stage, Match] = {}
        self._following: dict[str, tuple[Match, int]] = {}
        self._watches: dict[str, BrokenWatch] = {}
        self._microseconds: Counter[str] = Counter()  # Of play, by the entrant's identity.
        self._played_before = dict(self._stored_matches())
        self._checking: dict[Stage, str] = {}

    def _stored_matches(self) -> Iterator[tuple[str, Match]]:
        """For each strategy of a user's, a match of its that an earlier call has stored."""
        record = self._record
        for member in () if record.config.clock else record.members:
            for players in () if member.broken else member.blocks:
                for match in reversed(record.panel_matches(member, players)):
                    own = [side for side in match[:2] if side.origin != BUNDLED]
                    if own and len(self._cache.scores(match)):
                        yield from ((side.identity, match) for side in own)

    def progress(self, shown: bool) -> LiveBoard:
        self._live = LiveBoard(shown)
        return self._live

    def keep_logs(self, stage: Stage, batch: Batch) -> None:
        """Copies of a strategy share their matches, and so get the same log."""
        if (match := self._matches[stage]).exhibition:
            (log := self._folder.practice_log(match)).begin()
            log.add(PRACTICE, batch.logs.get(0, ""))
            return
        for number, text in batch.logs.items():
            identity = stage.job.manifest.entrants[number].identity
            for label in {one.label for one in self._record.entrants if one.identity == identity}:
                self._logs.add(label, text)

    def way_on(self, final: bool) -> str:
        return f"The finished blocks are saved. To go on: {command('league', self._folder.path)}"

    def priority(self, stage: Stage) -> float:
        """Whoever has had the least time goes first, so a slow entrant holds nobody up.

        It keeps its place until that time has doubled, or its process would be started too often.
        """
        seconds = self._microseconds[self._matches[stage].entrant.identity] // 10**6
        return (1 + seconds).bit_length()

    def sequel(self, stage: Stage) -> Stage | None:
        """The entrant's next match against the panel, while its process is still there."""
        match, blocks = self._following.pop(self._matches[stage].key, (None, 0))
        # A copy of the entrant may have come to that match first.
        taken = {one.key for one in self._matches.values()}
        if (
            stage.job.again
            or match is None
            or match.key in taken
            or len(self._cache.scores(match)) >= blocks
        ):
            return None
        return (
            None if self._unchecked(match) else self._stage(self._record.first_named(match), blocks)
        )

    def wanted(self, playing: Sequence[Stage]) -> Iterator[Stage]:
        self._matches = {stage: self._matches[stage] for stage in playing}
        taken = {match.key for match in self._matches.values()}
        found = [self._open_matches(players) for players in self._record.config.players]
        self._live.show([board for board, _ in found])
        taken |= self._not_shown
        every = (chain(self._exhibitions(board), needs) for board, needs in found)
        for match, blocks in chain.from_iterable(every):
            if unchecked := self._unchecked(match):
                yield from (stage for one in unchecked for stage in self._recheck(one))
            elif match.key not in taken:
                taken.add(match.key)
                yield self._stage(self._record.first_named(match), blocks)

    def _unchecked(self, match: Match) -> list[str]:
        """Its sides that an earlier call has played, and that have not been seen to play alike."""
        return [side.identity for side in match[:2] if side.identity in self._played_before]

    def _recheck(self, identity: str) -> Iterator[Stage]:
        if identity not in self._checking.values():
            match = self._record.first_named(self._played_before[identity])
            folder = self._folder.match(match, 1)
            stage = Recheck(folder, busiest_block(folder, folder.parts()[0]))
            self._matches[stage] = match
            self._checking[stage] = identity
            yield stage

    def checked(self, stage: Stage, batch: Batch) -> int:
        del self._played_before[self._checking.pop(stage)]
        return 0

    def _exhibitions(self, board: Board) -> Iterator[tuple[Match, int]]:
        """For all who have a rating, and for students who are out, whose feedback needs a log."""
        record = self._record
        for member in record.competing if self._exhibits else ():
            out = member.out.get(board.players)
            every = record.exhibitions(member, board.players)
            if member.student and out and out.limit != OUTSIDE:
                every = [one for one in every[:1] if not self._folder.practice_log(one).exists]
            elif out or not member.blocks.get(board.players):
                continue
            rated = map(self._cache.scores, record.panel_matches(member, board.players))
            faulty = member.student and any(one.rows[:, FAULTS].any() for one in rated)
            for match in every:
                played = len(self._cache.scores(match))
                unlogged = member.student and not self._folder.practice_log(match).exists
                blocks = max(FAULTY_PRACTICE if faulty and not out else 1, played + bool(unlogged))
                if blocks > played:
                    yield match, blocks

    def take(self, stage: Stage, batch: Batch) -> None:
        match = self._matches[stage]
        self._microseconds[match.entrant.identity] += int(1e6 * batch.seconds)
        results, deaths = (batch.part.data[kind] for kind in ("results", "deaths"))
        scores = self._cache.scores(match).extended(results, deaths, stage.job.manifest)
        self._cache.set(match, scores)

    def failed(self, stage: Stage, failure: RunError) -> None:
        if not isinstance(failure, StrategyFailure):
            raise failure
        match = self._matches[stage]
        self._watches.pop(match.key, None)
        if match.exhibition and not stage.job.again:
            self._not_shown.add(match.key)
            return
        culprit = stage.job.manifest.entrants[failure.entrant].identity
        if culprit in (opponent.identity for opponent in self._record.panel):
            raise RunError(f"the panel cannot play, so nobody can be rated: {failure}")
        self._checking.pop(stage, None)
        for member in self._record.members:
            if member.entrant.identity == culprit:
                out = Out(reason=failure.reason, limit=failure.limit)
                sizes = self._record.config.players if stage.job.again else [match.players]
                member.out = dict.fromkeys(sizes, out) | member.out

    def save(self, last: bool) -> None:
        if last:
            for players in self._record.config.players:
                self._open_matches(players)
            self._cache.save()
        self._folder.save()
        if self._site and not last:
            self._site.refresh(League(self._folder, self._cache))

    def _open_matches(self, players: int) -> tuple[Board, list[tuple[Match, int]]]:
        """First counts towards the ratings every stage that is needed and has been played."""
        while True:
            board = Board(self._record, players, self._cache.scores)
            needs = []
            counted = False
            for member, blocks in board.panel_needs():
                matches = self._record.panel_matches(member, players)
                if short := [match for match in matches if len(self._cache.scores(match)) < blocks]:
                    needs.append((short[0], blocks))
                    self._following |= {one.key: (other, blocks) for one, other in pairwise(short)}
                else:
                    member.blocks[players] = blocks
                    counted = True
            if not counted:
                return board, needs or board.final_needs()

    def _stage(self, match: Match, blocks: int) -> Stage:
        stored = len(self._cache.scores(match))
        folder = self._folder.match(match, blocks)
        if match.key not in self._watches:
            watched = [] if match.exhibition else folder.manifest.labels
            watch = self._watches[match.key] = BrokenWatch(watched)
            sound = [part for part in folder.parts() if part.stop <= stored]
            folder.keep_only(sound)
            for part in sound:
                if not watch.satisfied:
                    watch.see(folder.scores_and_faults(part))
        job = Job(folder.manifest, folder.bundles(), practice=match.exhibition)
        watch = self._watches[match.key]
        stage = Stage(job, range(stored, blocks), watch, folder, not match.exhibition, blocks)
        self._matches[stage] = match
        return stage
