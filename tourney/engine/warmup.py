"""Compiling the engine ahead of play. `python -m tourney.engine.warmup` fills the cache."""

from functools import cache

from tourney.engine.kernel.dealing import deal
from tourney.engine.kernel.judging import judge
from tourney.engine.kernel.listing import list_some
from tourney.engine.kernel.many import step_games, study_turns
from tourney.engine.kernel.picks import narrow_picks
from tourney.engine.kernel.playouts import play_out
from tourney.engine.kernel.turns import advance
from tourney.jit import cache_folder, entry_point
from tourney.messages import notify
from tourney.solver.arrange import write_melds
from tourney.solver.best_play import best_play
from tourney.solver.packing import write_left


def is_compiled() -> bool:
    return (cache_folder() / "complete").exists()


def announce_compiling() -> bool:
    """Says so if the cache is empty, and returns whether it is."""
    empty = not is_compiled()
    if empty:
        notify("Compiling the engine. This happens once, and takes about half a minute.")
    return empty


@cache
def ready_engine() -> None:
    announce_compiling()
    compile_engine()


def compile_engine() -> None:
    """Compiles every entry point, or loads it from the cache."""
    single = (best_play, advance, deal, judge, write_melds, play_out, narrow_picks)
    for function in (*single, write_left, step_games, study_turns, list_some):
        entry_point(function)
    (cache_folder() / "complete").touch()


if __name__ == "__main__":
    compile_engine()
