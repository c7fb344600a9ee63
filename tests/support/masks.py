"""Every mask along seeded walks through the turns of a hoarder, as one fingerprint."""

import hashlib
import random

import numpy as np

from tourney import Game, rl

RULES = {
    "rummy-cube": "rummy-cube",
    "classic": "classic",
    "must-lay": "must-lay",
    "most-tiles": {"preset": "must-lay", "lay_all": "most-tiles"},
    "continues": {"preset": "must-lay", "opening_turn": "continues"},
}


def masks_digest(rules, games):
    """Half of the walks stay within the largest play, as a winning one does. The rest stray."""
    digest = hashlib.sha256()
    for block in range(games):
        game, rng = Game(rules=RULES[rules], seed=1, block=block), random.Random(block)
        while turn := game.turn:
            best = turn.best_play()
            laid = [one.code - one.is_joker for one in best.laid] if best and block % 2 else []

            def choose(_, mask, laid=laid, rng=rng):
                digest.update(mask.tobytes())
                allowed = np.flatnonzero(mask).tolist()
                if within := [one for one in allowed if one in laid]:
                    laid.remove(pick := rng.choice(within))
                    return pick
                return rng.choice(allowed)

            rl.play_with(turn, choose)
            game.step(turn.winning_play() or (best if turn.seat or turn.opening else None))
    return digest.hexdigest()[:16]
