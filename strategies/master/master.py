"""`exploiter.py` and `network.npz` are written by `python -m benchmarks.master`."""

from collections.abc import Sequence

from tourney import Play, Turn, Turns, bundled

from .exploiter import Exploiter


def is_familiar(turn: Turn) -> bool:
    """Whether the network has met its like: a duel in which the other hoards after opening."""
    if turn.players > 2 or str(turn.rules) != "rummy-cube":
        return False
    pool = turn.pool_size
    early_plays = 0
    for past in reversed(turn.history):
        pool += past.drawn
        if past.seat != turn.seat and past.laid and pool:
            early_plays += 1
    return early_plays <= 1


class Master(Exploiter):
    """Plays as champion does, except in duels with a hoarder, where it has learned to do better."""

    name = "master"

    def play_many(self, turns: Turns) -> Sequence[Play | None]:
        familiar = [turn for turn in turns if is_familiar(turn)]
        learned = iter(super().play_many(Turns(familiar)) if familiar else ())
        champion = bundled("champion")()
        return [next(learned) if turn in familiar else champion.play(turn) for turn in turns]
