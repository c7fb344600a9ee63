"""What playing any blocks takes: seating the entrants, and putting a failure down to one."""

import math
import mmap
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any

from tourney.children.limits import Limits
from tourney.engine.player import Player, Unscorable
from tourney.engine.referee import Fault, Referee
from tourney.entrants.importing import Namespace
from tourney.entrants.tracebacks import line_of
from tourney.errors import RunError
from tourney.machine import trouble
from tourney.masking import known_secrets, masked
from tourney.players.seating import Maker, Players
from tourney.players.supervision import MOST_CHILDREN, Sitting, out_of_memory
from tourney.store.part import Part
from tourney.tournament.schedule import Schedule
from tourney.workers.assignment import Assignment, Batch, Runner
from tourney.workers.faults import StrategyFailure
from tourney.workers.printing import Transcript

RESERVE = 64 * 2**20  # Bytes held back, so that running out of memory can still be told.
FEW_CHILDREN = 12  # Where many tournaments take turns, keeping more would seldom save a start.


class BlockRunner(Runner):
    """One that asks the entrants."""

    def __init__(
        self, assignment: Assignment, players: Players, limits: Limits, echo: bool = False
    ) -> None:
        super().__init__(assignment, players, limits, echo)
        manifest = assignment.manifest
        config = manifest.config
        players.provide(assignment.bundles)
        # In the sandbox, each seat of each game of a block has its own process.
        least = config.players**2 + 2 if limits.isolation == "sandbox" else 0
        players.children.most = max(least, FEW_CHILDREN) if config.one_of_many else MOST_CHILDREN
        self._players = players
        self._schedule = Schedule.of(manifest)
        self._labels = manifest.labels
        around = (one.source.surroundings for one in manifest.entrants)
        self._secrets = known_secrets(
            path for one in around if one for path in one.outside.values()
        )
        self._transcript = Transcript(lambda: self._culprit, echo, self._secrets)
        self._processes = [
            players.processes(one, limits, partial(self._transcript.hear, number, one.source.kind))
            for number, one in enumerate(manifest.entrants)
        ]
        self._deaths: list[dict[str, Any]] = []
        for processes in self._processes:
            processes.died = partial(self._on_death, processes.label)
        self._has_guests = limits.isolation == "none"
        self._is_sandboxed = limits.isolation == "sandbox"
        self._makers: dict[int, Maker] = {}
        self._referee = Referee(
            manifest.rules, config.players, config.rounds, config.seed, self._on_fault
        )
        self._game = 0
        self._seating = self._schedule.seating(0)

    @abstractmethod
    def _in_turn(self, blocks: range) -> Iterator[bool]:
        """Plays one block after another. After each, it says whether a batch may end there."""

    @abstractmethod
    def _part(self, blocks: range, deaths: list[dict[str, Any]]) -> Part:
        """What has come of these blocks, which were the last to be played."""

    @abstractmethod
    def _on_fault(self, fault: Fault) -> None: ...

    @abstractmethod
    def _sitting(self, seating: tuple[int, ...], seat: int) -> Sitting:
        """Which of its entrant's processes takes the seat."""

    @property
    def _culprit(self) -> int:
        """The entrant whose code is running, or ran last."""
        return self._seating[self._referee.seat]

    @property
    def _running_game(self) -> int:
        return self._game

    @property
    def _deals(self) -> tuple[int, range]:
        """Of the game that is being played, as a Sitting has them."""
        block = self._game // self._schedule.games_per_block
        return self.manifest.config.seed, range(block, block + 1)

    def _on_death(self, label: str, cause: str) -> None:
        game = self._running_game
        self._deaths.append({"strategy": label, "cause": cause})
        self._transcript.note(self._labels.index(label), f"In game {game}, its process {cause}.")

    def seat(self, seating: tuple[int, ...]) -> list[Player]:
        """Fresh players for one game."""
        self._seating = seating
        seated: list[Player] = []
        for self._referee.seat, entrant in enumerate(seating):
            if entrant not in self._makers:
                given = self.manifest.entrants[entrant]
                self._makers[entrant] = self._players.maker(given, self._processes[entrant])
            seated.append(self._makers[entrant](self._sitting(seating, len(seated))))
        return seated

    @contextmanager
    def _playing(self) -> Iterator[None]:
        """Puts whatever keeps a game from being scored down to the strategy that was running."""
        reserve = mmap.mmap(-1, RESERVE if self._has_guests else 1)
        try:
            with self._transcript.capturing() if self._has_guests else nullcontext():
                yield
        except MemoryError as error:
            reserve.close()
            code = self._processes[self._culprit].code
            if not (self._has_guests and code.namespace):
                raise trouble(error) from None
            raise self._failure(out_of_memory(line_of(error, code.root)), self._culprit) from None
        except Unscorable as error:
            raise self._failure(error, self._culprit) from None
        except OSError as error:
            raise trouble(error) from None
        finally:
            reserve.close()
            Namespace.leave()

    def _require_no_refusal(self) -> None:
        """A strategy in this process may have caught what was to stop it."""
        for entrant, processes in enumerate(self._processes if self._has_guests else ()):
            if refusal := (namespace := processes.code.namespace) and namespace.refusal:
                raise self._failure(refusal, entrant)

    def _failure(self, error: Unscorable, entrant: int) -> StrategyFailure:
        texts = {key: getattr(error.failure, key) for key in ("subject", "detail")}
        hidden: dict[str, Any] = {key: masked(text, self._secrets) for key, text in texts.items()}
        failure = replace(error.failure, game=self._running_game, **hidden)
        self._transcript.note(entrant, f"It {failure}")
        return StrategyFailure(replace(failure, entrant=self._labels[entrant]))

    def play(self, blocks: range, seconds: float = math.inf) -> Batch:
        began = perf_counter()
        failure = None
        deaths: list[dict[str, Any]] = []
        done = 0
        try:
            with self._playing():
                self._deaths.clear()
                for may_end in self._in_turn(blocks):
                    deaths += [death | {"block": blocks[done]} for death in self._deaths]
                    self._deaths.clear()
                    done += 1
                    if may_end and perf_counter() - began > seconds:
                        break
        except RunError as error:
            failure = error.with_traceback(None)
        part = self._part(blocks[:done], deaths).masked(self._secrets)
        return Batch(part, perf_counter() - began, failure, *self._transcript.take())
