"""Stored games, for a page or a notebook to show."""

import html
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tourney.report.content import Watch
from tourney.report.game_record import GameRecord
from tourney.report.privacy import without_paths
from tourney.results.replay import replay
from tourney.store.run_folder import RunFolder

FIRST_FAULT = "Watch the first fault"


class Replay(dict[str, Any]):
    """A game, as `tourney replay --json` prints it. A notebook shows it in the viewer."""

    def __init__(self, folder: RunFolder, game: int, shown_as: int) -> None:
        self._record = replace(replay(folder, game), game=shown_as)
        super().__init__(self._record.as_json())

    def _repr_html_(self) -> str:
        from tourney.report.pages import replay_page  # Loads Jinja.

        page = html.escape(replay_page(self._record))
        return f'<iframe srcdoc="{page}" style="width:100%;height:640px;border:0"></iframe>'


def watch(
    caption: str,
    folder: RunFolder,
    game: int,
    *,
    shown_as: int | None = None,
    censor: Callable[[GameRecord], GameRecord] = lambda record: record,
    **more: Any,
) -> Watch:
    config = folder.manifest.config

    def record() -> GameRecord:
        found = replay(folder, game)
        faults = {place: without_paths(cause) for place, cause in found.faults.items()}
        return censor(replace(found, faults=faults, game=game if shown_as is None else shown_as))

    key = (folder.path, game, shown_as)
    return Watch(caption, key, record if config.record_moves else None, config.rounds, **more)
