"""One sitting of a league: playing what is open, until nothing is or the time is up."""

import math
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from tourney.analysis.league.board import Board
from tourney.errors import RunError
from tourney.report.alerts import REPEAT_ADVICE
from tourney.report.league_terminal import LiveBoard
from tourney.store.folder import RunFolder
from tourney.store.league_folder import LeagueFolder
from tourney.store.part import Part
from tourney.store.saver import SAVE_SECONDS, Saver
from tourney.tournament.league import Match, Out
from tourney.workers.backlog import Backlog
from tourney.workers.batch import Batch, Job
from tourney.workers.dispatch import Workers
from tourney.workers.faults import BrokenWatch, StrategyFailure
from tourney.workers.interrupts import Interrupts
from tourney.workflows.leagues.tally import Tally


@dataclass
class _Stage:
    """Some more blocks of one match."""

    match: Match
    folder: RunFolder
    saver: Saver
    watch: BrokenWatch


class Sitting:
    """An entrant plays its matches one after another, so the failure that puts it out is always
    the same.
    """

    def __init__(
        self, folder: LeagueFolder, tally: Tally, live: LiveBoard, interrupts: Interrupts
    ) -> None:
        self._folder, self._record, self._tally = folder, folder.record, tally
        self._live, self._interrupts = live, interrupts
        self._backlogs: list[Backlog] = []
        self._stages: dict[Backlog, _Stage] = {}
        self._watches: dict[str, BrokenWatch] = {}
        self._seconds: Counter[str] = Counter()  # Microseconds of play, by the entrant's identity.
        self._save_at = self._plan_at = 0.0

    def play(self, workers: Workers, seconds: float) -> None:
        """`seconds` count from the first results, so that even the shortest sitting gets
        somewhere.
        """
        try:
            self._plan()
            if self._backlogs and seconds:
                self._play(workers, seconds)
        except BaseException:
            with suppress(RunError):
                self._save(everything=True)
            raise
        self._save(everything=True)
        self._plan(start=False)
        self._folder.save()
        self._tally.save()

    def _play(self, workers: Workers, seconds: float) -> None:
        stale, deadline = False, math.inf
        for found in workers.play_all(self._backlogs):
            self._interrupts.check()
            with self._interrupts.held():
                if found:
                    deadline = min(deadline, monotonic() + seconds)
                    self._take(*found)
                    continue
                for backlog in [backlog for backlog in self._backlogs if backlog.finished]:
                    self._close(backlog)
                    stale = True
                # With much else to play, working out what is open can wait a little.
                if stale and (len(self._backlogs) < 32 or monotonic() > self._plan_at):
                    self._plan()
                    stale = False
                self._save()
            self._interrupts.check()
            if monotonic() >= deadline:
                return
            # Whoever has had the least time goes first, so a slow entrant holds nobody up.
            self._backlogs.sort(
                key=lambda backlog: self._seconds[backlog.job.manifest.entrants[0].identity]
            )

    def _save(self, everything: bool = False) -> None:
        if everything or monotonic() > self._save_at:
            with self._interrupts.held():
                for stage in self._stages.values():
                    stage.saver.save()
                self._folder.save()
            self._save_at = monotonic() + SAVE_SECONDS

    def _plan(self, start: bool = True) -> None:
        boards = []
        for players in self._record.config.players:
            board, needs = self._open_matches(players)
            boards.append(board)
            playing = {stage.match.key for stage in self._stages.values()}
            for match, blocks in needs if start else ():
                if match.key not in playing:
                    playing.add(match.key)
                    self._open(match, blocks)
        self._live.show(boards)
        self._plan_at = monotonic() + 1

    def _open_matches(self, players: int) -> tuple[Board, list[tuple[Match, int]]]:
        """First counts towards the ratings every stage that is needed and has been played."""
        while True:
            board, needs, counted = Board(self._record, players, self._tally.scores), [], False
            for member, blocks in board.panel_needs():
                matches = self._record.panel_matches(member, players)
                if short := [match for match in matches if len(self._tally.scores(match)) < blocks]:
                    needs.append((short[0], blocks))
                else:
                    member.blocks[players], counted = blocks, True
            if not counted:
                return board, needs or board.final_needs()

    def _first_named(self, match: Match) -> Match:
        """Copies share their matches, whose parts must all carry the same labels."""
        every = [*self._record.panel, *(member.entrant for member in self._record.members)]
        entrant, opponent = (
            next(one for one in every if one.identity == side.identity) for side in match[:2]
        )
        return Match(entrant, opponent, match.players)

    def _open(self, match: Match, blocks: int) -> None:
        match, stored = self._first_named(match), len(self._tally.scores(match))
        folder = self._folder.match(match, blocks)
        if match.key not in self._watches:
            watch = self._watches[match.key] = BrokenWatch(folder.manifest.labels)
            sound = [part for part in folder.parts() if part.stop <= stored]
            folder.keep_only(sound)
            for part in sound:
                if not watch.satisfied:
                    watch.see(
                        Part(
                            part, {kind: folder.read(kind, part) for kind in ("results", "faults")}
                        )
                    )
        job = Job(folder.manifest, self._folder.bundles(folder.manifest.entrants))
        self._backlogs.append(backlog := Backlog(job, range(stored, blocks), size=blocks))
        self._stages[backlog] = _Stage(
            match, folder, Saver(folder, first_at_once=False), self._watches[match.key]
        )

    def _take(self, backlog: Backlog, batch: Batch) -> None:
        """What shows an entrant to be broken is not stored, so a later sitting would find it
        again.
        """
        stage, manifest = self._stages[backlog], backlog.job.manifest
        self._seconds[stage.match.entrant.identity] += int(1e6 * batch.seconds)
        try:
            for label in batch.part.data["repeats"]["strategy"].to_pylist():
                reason = f"does not repeat its games. {REPEAT_ADVICE} `tourney check` shows where."
                raise StrategyFailure(f"{label} {reason}", manifest.labels.index(label), reason)
            stage.watch.see(batch.part)
            if batch.blocks.stop * stage.match.players == manifest.config.games:
                stage.watch.conclude()
        except StrategyFailure as failure:
            backlog.fail(batch.blocks.start, failure)
            return
        stage.saver.add(batch.content)
        self._tally.set(
            stage.match,
            self._tally.scores(stage.match).extended(batch.part.data["results"], manifest),
        )
        self._live.advance(len(batch.blocks) * stage.match.players, batch.printed)

    def _close(self, backlog: Backlog) -> None:
        self._backlogs.remove(backlog)
        stage, failure = self._stages.pop(backlog), backlog.failure
        stage.saver.save()
        if failure is None:
            return
        if not isinstance(failure, StrategyFailure):
            raise failure
        del self._watches[stage.match.key]
        culprit, players = stage.folder.manifest.entrants[failure.entrant], stage.match.players
        if culprit.identity in (opponent.identity for opponent in self._record.panel):
            raise RunError(f"the panel cannot play, so nobody can be rated: {failure}")
        for member in self._record.members:
            if member.entrant.identity == culprit.identity:
                member.out.setdefault(
                    players, Out(reason=failure.reason, by_clock=failure.by_clock)
                )
