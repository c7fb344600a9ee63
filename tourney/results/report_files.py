"""What all reports share: writing plots, and embedding games."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tourney.errors import InputError, RunError
from tourney.messages import notify
from tourney.report.canvas import render, settle
from tourney.report.commands import command
from tourney.report.gallery import Drawers
from tourney.report.game_record import GameRecord, Replays
from tourney.report.privacy import without_paths
from tourney.results.replay import replay
from tourney.store.outputs import Outputs
from tourney.store.run_folder import RunFolder

MOST_ROUNDS = 1_000  # In all the games of one page, which is then about 2 MB.


@contextmanager
def reporting(*folders: Path) -> Iterator[None]:
    """The results are safe by now, so whatever goes wrong only needs another try."""
    try:
        yield
    except Exception as error:
        cause = str(error) if isinstance(error, RunError) else f"{type(error).__name__}: {error}"
        raise RunError(
            f"the results are saved, but not all of the report: {cause}\nTo try again: "
            f"{command('report', *folders)}"
        ) from None


def write_plots(outputs: Outputs, drawers: Drawers) -> dict[str, bytes]:
    """Returns the SVG of each."""
    svgs = {}
    for name, draw in drawers.items():
        plot = draw()
        settle(plot)
        outputs.write(f"plots/{name}.png", render(plot, "png"))
        svgs[name] = render(plot, "svg")
        outputs.write(f"plots/{name}.svg", svgs[name])
    return svgs


def embed(
    replays: Replays,
    folder: RunFolder,
    game: int,
    round_: int = 0,
    turn: int = -1,
    *,
    key: str = "",
    shown_as: int | None = None,
    censor: Callable[[GameRecord], GameRecord] = lambda record: record,
) -> str:
    """The address of a turn of a game that the page now carries. Empty if it cannot."""
    key = key or str(game)
    if key not in replays.games:
        if not (
            has_room(replays, folder.manifest.config.rounds) and folder.manifest.config.record_moves
        ):
            return ""
        try:
            record = replay(folder, game)
        except InputError as error:
            notify(f"The report has no replay of game {game}: {error}")
            return ""
        if folder.manifest.config.confidential:
            record = replace(
                record, faults={at: without_paths(why) for at, why in record.faults.items()}
            )
        record = censor(record)
        replays.games[key] = replace(record, game=game if shown_as is None else shown_as).for_page()
    return f"#game={key}&round={round_}&turn={turn}"


def has_room(replays: Replays, rounds: int) -> bool:
    return (len(replays.games) + 1) * rounds <= MOST_ROUNDS
