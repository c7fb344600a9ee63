"""The plan of a league: the next stage of each match that is still open."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from tourney.errors import RunError
from tourney.failures import Kind
from tourney.jobs.league.budget import Budget
from tourney.jobs.league.folder import PRACTICE, LeagueFolder
from tourney.jobs.league.public_board import Site
from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.ranking.scores import FAULTS
from tourney.jobs.league.record import Match
from tourney.jobs.league.results import League
from tourney.jobs.league.score_cache import ScoreCache
from tourney.jobs.league.terminal import LiveBoard
from tourney.messages import notify
from tourney.players.calls import Calls, Spent
from tourney.playing.play_loop import Planner
from tourney.playing.stage import Stage
from tourney.report.commands import command
from tourney.report.numerals import listed
from tourney.workers.assignment import Assignment, Batch
from tourney.workers.faults import BrokenWatch, StrategyFailure

FEW = 8  # So few entrants play all their matches at once, so that many workers stay busy.
FAULTY_PRACTICE = 16  # Blocks, so that a student's fault is likely to show in them too.


class LeaguePlanner(Planner):
    """Among many, an entrant plays one match after another, while its process is there."""

    def __init__(
        self, folder: LeagueFolder, cache: ScoreCache, site: Site | None, calls: Calls
    ) -> None:
        self._budget = Budget(folder.record, calls, cache.scores)
        self._by_skill = folder.record.config.by == "skill"
        """Then a stage's games only count at its end, when they have their luck."""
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
        self._failed_against: dict[tuple[str, int], int] = {}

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
            identity = stage.assignment.manifest.entrants[number].identity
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
        if self._by_skill:
            self._cache.forget(self._matches[stage])
        match, blocks = self._following.pop(self._matches[stage].key, (None, 0))
        # A copy of the entrant may have come to that match first.
        taken = {one.key for one in self._matches.values()}
        if match is None or match.key in taken or len(self._cache.scores(match)) >= blocks:
            return None
        return self._stage(match, blocks)

    def wanted(self, playing: Sequence[Stage]) -> Iterator[Stage]:
        self._matches = {stage: self._matches[stage] for stage in playing}
        taken = {match.key for match in self._matches.values()}
        found = [self._open_matches(players) for players in self._record.config.players]
        self._live.show([board for board, _ in found])
        taken |= self._not_shown
        every = (chain(self._exhibitions(board), needs) for board, needs in found)
        for match, blocks in chain.from_iterable(every):
            if match.key not in taken and self._budget.allows(match):
                taken.add(match.key)
                yield self._stage(match, blocks)

    def _exhibitions(self, board: Board) -> Iterator[tuple[Match, int]]:
        """For all who have a rating, and for students who are out, whose feedback needs a log."""
        record = self._record
        for member in record.competing if self._exhibits else ():
            out = member.out.get(board.players)
            every = record.exhibitions(member, board.players)
            if member.student and out and out.kind != Kind.CHANGED:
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
        if not self._by_skill:
            scores = self._cache.scores(match).extended(batch.part.data, stage.assignment.manifest)
            self._cache.set(match, scores)

    def failed(self, stage: Stage, failure: RunError) -> None:
        match = self._matches[stage]
        if self._by_skill:
            self._cache.forget(match)
        if isinstance(failure, Spent):
            self._budget.spent.add(failure.label)
            return
        if not isinstance(failure, StrategyFailure):
            raise failure
        self._watches.pop(match.key, None)
        is_changed = failure.failure.kind == Kind.CHANGED
        if match.exhibition and not is_changed:
            self._not_shown.add(match.key)
            return
        manifest = stage.assignment.manifest
        culprit = manifest.entrants[failure.failure.entrant == manifest.labels[1]].identity
        panel = [opponent.identity for opponent in self._record.panel]
        if culprit in panel:
            raise RunError(f"the panel cannot play, so nobody can be rated: {failure}")
        # Its matches may be played side by side, and that against the first of the panel counts.
        place = [*panel, match.opponent.identity].index(match.opponent.identity)
        if place < self._failed_against.get((culprit, match.players), len(panel) + 1):
            self._failed_against[culprit, match.players] = place
            out = replace(failure.failure, entrant="", game=None)
            sizes = self._record.config.players if is_changed else [match.players]
            for member in self._record.members:
                if member.entrant.identity == culprit:
                    member.out = member.out | dict.fromkeys(sizes, out)

    def save(self, last: bool) -> None:
        if last:
            for players in self._record.config.players:
                self._open_matches(players)
            for match in self._matches.values() if self._by_skill else ():
                self._cache.forget(match)
            self._cache.save()
            if short := sorted(self._budget.short):
                notify(
                    f"--max-calls has ended the play of {listed(short)}. The same command, with "
                    "that option, goes on."
                )
        self._folder.save()
        if self._site and not last:
            self._site.refresh(League(self._folder, self._cache))

    def _open_matches(self, players: int) -> tuple[Board, list[tuple[Match, int]]]:
        """First counts towards the ratings every stage that is needed and has been played."""
        while True:
            board = Board(self._record, players, self._cache.scores)
            needs = []
            counted = False
            for member, due in (wanted := board.panel_needs()):
                matches = self._record.panel_matches(member, players)
                blocks = self._budget.for_the_panel(matches, due)
                if blocks < due and blocks <= member.blocks.get(players, 0):
                    continue
                if short := [match for match in matches if len(self._cache.scores(match)) < blocks]:
                    if len(wanted) <= FEW:
                        needs += [(match, blocks) for match in short]
                        continue
                    needs.append((short[0], blocks))
                    self._following |= {one.key: (other, blocks) for one, other in pairwise(short)}
                else:
                    member.blocks[players] = blocks
                    counted = True
            if not counted:
                return board, needs or self._budget.for_the_final(board.final_needs())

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
        assignment = Assignment(folder.manifest, folder.bundles(), practice=match.exhibition)
        watch = self._watches[match.key]
        missing = range(stored, blocks)
        stage = Stage(assignment, missing, watch, folder, not match.exhibition, blocks)
        self._matches[stage] = match
        return stage
