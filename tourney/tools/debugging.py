"""Opening Python's debugger in a strategy, at one turn of a stored game.

The game follows its stored moves, so the position is always the same, and no other seat's code
runs. The strategy is shown its earlier turns first, and so has the state that it had.
"""

import io
import pdb
from collections.abc import Callable, Collection, Iterator
from contextlib import redirect_stdout, suppress
from functools import partial
from traceback import walk_tb
from types import TracebackType
from typing import NamedTuple, cast

from tourney.children.limits import Limits
from tourney.engine.dice import Dice
from tourney.engine.game import Game
from tourney.engine.kernel.state import OUTCOME
from tourney.engine.strategy import Strategy, batching
from tourney.engine.turns import Turns
from tourney.entrants.tracebacks import explain
from tourney.errors import InputError
from tourney.jit import fields
from tourney.players.seating import Guest, Players
from tourney.players.supervision import Sitting
from tourney.report.game_record import GameRecord
from tourney.report.terminal import say
from tourney.results.replay import Rows, moves_and_faults, record_of
from tourney.store.run_folder import RunFolder
from tourney.tournament.schedule import Schedule

Call = Callable[[], object]


class Moment(NamedTuple):
    round: int
    turn: int
    """One past the last for a fault in `round_over`."""
    seat: int
    fault: str = ""


def _moment(record: GameRecord, faults: Rows, round_: int | None, turn: int | None) -> Moment:
    if not 0 <= (round_ or 0) < len(record.rounds):
        raise InputError(f"round: this game's rounds are numbered 0 to {len(record.rounds) - 1}")
    turns = [
        Moment(number, count, one.seen.seat, record.cause(number, count) if one.seen.fault else "")
        for number, played in enumerate(record.rounds)
        for count, one in enumerate(played.turns)
    ]
    afterwards = [
        Moment(one["round"], one["turn"], one["seat"], one["error"])
        for one in faults
        if not one["position"]
    ]
    if turn is None:
        wanted = [one for one in turns + afterwards if one.fault and round_ in (None, one.round)]
        lack = "nobody faulted there. To stop at a turn, give --turn N, and --round N."
    else:
        wanted = [one for one in turns + afterwards if one[:2] == (round_ or 0, turn)]
        last = len(record.rounds[round_ or 0].turns) - 1
        lack = f"the turns of round {round_ or 0} are numbered 0 to {last}"
    if not wanted:
        raise InputError(f"game {record.game}: {lack}")
    return min(wanted)


def _calls(game: Game, strategy: Strategy, seat: int) -> Iterator[tuple[tuple[int, int], Call]]:
    """All that the seat's strategy is asked in the game, by round and turn."""
    told = 0
    while True:
        for number in range(told, len(game.finished)):
            turns = int(fields(game.finished[number].outcome, OUTCOME)["turns"])
            yield (number, turns), partial(strategy.round_over, game.result(number))
        told = len(game.finished)
        if (turn := game.turn) is None:
            return
        if turn.seat == seat:
            alone = batching(type(strategy)) == "alone"
            ask = (
                partial(strategy.play_many, Turns([turn]))
                if alone
                else partial(strategy.play, turn)
            )
            yield (turn.round, turn.number), ask
        game.follow(turn)


def _users_part(error: BaseException, files: Collection[str]) -> TracebackType | None:
    """The traceback from the first to the last of the user's own lines."""
    steps = list(walk_tb(error.__traceback__))
    own = [place for place, (frame, _) in enumerate(steps) if frame.f_code.co_filename in files]
    trace = None
    for frame, line in reversed(steps[own[0] : own[-1] + 1] if own else []):
        trace = TracebackType(trace, frame, frame.f_lasti, line)
    return trace


def debug(
    folder: RunFolder, game: int, round_: int | None, turn: int | None, trusted: bool
) -> None:
    """At the line that raised, or else at the start of the call. `trusted` lifts the sandbox."""
    from tourney.children.python import seed_generators  # Loads the engine.

    manifest = folder.manifest
    config = manifest.config
    if config.isolation and not trusted:
        raise InputError(
            "these strategies played in the sandbox, and a debugger runs one with your rights. "
            "Read its code, and then add --isolation none."
        )
    logs, faults = moves_and_faults(folder, game)
    moment = _moment(record_of(folder, game, logs, faults, []), faults, round_, turn)
    entrant = manifest.entrants[Schedule.of(manifest).seating(game)[moment.seat]]
    if entrant.source.kind == "program":
        raise InputError(f"{entrant.label} is a program, in which Python's debugger cannot stop")
    block = game // Schedule.of(manifest).games_per_block
    where = f"{entrant.label} in round {moment.round}, turn {moment.turn}"
    with Players() as players:
        players.provide(folder.plugins.bundles([entrant]))
        players.shown = {entrant.folder: (paths := folder.plugins.paths(entrant))}
        maker = players.maker(entrant, players.processes(entrant, Limits("none"), lambda _: None))

        def calls_at_the_moment() -> Iterator[Call]:
            """There are two if an opening goes on."""
            seed_generators(Dice(config.seed, block, moment.seat)._key)
            player = maker(Sitting())
            strategy = cast(Strategy, player.strategy if isinstance(player, Guest) else player)
            table = Game(
                config.players, config.rounds, manifest.rules, config.seed, block, logs=logs
            )
            for place, call in _calls(table, strategy, moment.seat):
                if place == moment[:2]:
                    yield call
                elif place < moment[:2]:
                    with suppress(Exception), redirect_stdout(io.StringIO()):
                        call()

        # After a crash there is no process to look at, and this one would go the same way.
        for call in (
            calls_at_the_moment() if moment.fault and "its process" not in moment.fault else ()
        ):
            try:
                call()
            except (Exception, SystemExit) as error:
                if trace := _users_part(error, {str(path) for path in paths.values()}):
                    say(f"{where}: {explain(error, players.plugins)[0]}", "bold red")
                    pdb.post_mortem(trace)
                    return
        if not (first := next(calls_at_the_moment(), None)):
            raise InputError(f"{where} could lay nothing, and so was not asked")
        say(f"{where}, at the start of the call.", "bold")
        if moment.fault:
            say(f"Its fault: {moment.fault}", "bold red")
        assert isinstance(first, partial)
        try:
            say(f"It returns {pdb.runcall(first.func, *first.args)!r}.")
        except Exception as error:
            say(explain(error, players.plugins)[1], "bold red")
