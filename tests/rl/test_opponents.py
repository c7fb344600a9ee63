import pickle
import random
from pathlib import Path

import numpy as np
import pytest

from tests.support.plugins import batched, plugin
from tourney import InputError, Strategy, rl

DRAWS = """
weight = lambda tile: self.bias + AT_IMPORT + random.random() + abs(np.random.normal())
return turn.best_play(weight) if random.random() + np.random.rand() < 1.2 else None
"""
PARTS = {
    "top": "import numpy as np\nAT_IMPORT = np.random.rand()",
    "fields": "def __init__(self):\n    self.bias = random.random()",
}
KINDS = {
    "plain": lambda: plugin("a.py", DRAWS, **PARTS),
    "batched": lambda: batched(
        "a.py", "return turns.from_menu(np.random.randint(4, size=len(turns)))"
    ),
    "async": lambda: made_async(plugin("a.py", DRAWS, **PARTS)),
}


def made_async(file):
    text = Path(file).read_text().replace("def play", "repeatable = False\n    async def play")
    Path(file).write_text(text)
    return file


def seen_in(env, steps, seed=None, between=lambda: None):
    """With the first action that is allowed, which lays all that it can."""
    seen = [] if seed is None else [env.reset(seed=seed)[0]]
    for _ in range(steps):
        between()
        if hasattr(env, "game") and env.game.over:
            seen.append(env.reset()[0])
        else:
            seen.append(env.step(env.action_masks().argmax(axis=-1))[0])
    return np.array(seen)


@pytest.mark.parametrize("kind", KINDS)
def test_an_opponent_that_uses_the_global_generators_repeats_and_leaves_ours_alone(kind):
    file = KINDS[kind]()
    drawn = []

    def draw():
        drawn.append((random.random(), np.random.normal()))

    random.seed(1)
    np.random.seed(1)
    vector, single = rl.vector_env(3, [file], "tiles"), rl.gym_env([file])
    first = [seen_in(env, 60, 5, draw) for env in (vector, single)]
    vector.set_opponents([file])
    again = [seen_in(env, 60, 5, draw) for env in (vector, single)]
    assert all(map(np.array_equal, first, again))
    python, numpy = random.Random(1), np.random.RandomState(1)
    assert drawn == [(python.random(), numpy.normal()) for _ in drawn]
    if kind != "batched":  # Its draws depend on the other games in the call.
        assert np.array_equal(seen_in(vector, 60, [1, 5, 2])[:, 1], first[1])


@pytest.mark.parametrize(
    "make", [rl.gym_env, lambda given: rl.vector_env(1, given, "tiles")], ids=["single", "vector"]
)
def test_new_opponents_play_from_the_next_episode(make):
    old, new, changed = make(["hoarder"]), make(["novice"]), make(["hoarder"])
    for env in (old, new, changed):
        env.reset(seed=2)
    changed.set_opponents(["random"])
    changed.set_opponents(["novice"])
    over = False
    while not over:
        action = old.action_masks().argmax(axis=-1)
        seen, _, over, _, _ = old.step(action)
        assert np.array_equal(changed.step(action)[0], seen)
    new.reset()
    old.reset()
    changed.reset()
    seen = seen_in(changed, 60)
    assert np.array_equal(seen, seen_in(new, 60))
    assert not np.array_equal(seen, seen_in(old, 60))


def test_each_of_many_games_changes_opponents_when_it_ends():
    def scores(env, change=lambda: None):
        found = {}
        first = env.reset(seed=2)[1]["block"].tolist()
        change()
        for _ in range(60):
            _, rewards, over, _, info = env.step([3] * 6)
            found |= zip(info["block"][over].tolist(), rewards[over], strict=True)
        return {block: found.pop(block) for block in first}, found

    before, after = ["hoarder", "random"], ["novice"]
    env = rl.vector_env(6, before)
    first, later = scores(env, lambda: env.set_opponents(after))
    assert first == scores(rl.vector_env(6, before))[0]
    expected = scores(rl.vector_env(6, after, players=3))[1]
    assert [later[block] for block in range(7, 13)] == [expected[block] for block in range(7, 13)]
    assert len(env._opponents) == 1


def test_an_object_is_frozen_until_it_is_given_again(caplog):
    class Chooser(Strategy):
        entry: str = "all"

        def play(self, turn):
            return turn.from_menu(self.entry)

    chooser = Chooser()
    env = rl.gym_env([chooser])
    assert "chooser plays as a frozen copy. set_opponents()" in caplog.text
    before = seen_in(env, 40, seed=1)
    chooser.entry = "nothing"
    assert np.array_equal(seen_in(env, 40, seed=1), before)
    env.reset(seed=1)
    env.set_opponents([chooser])
    twin = pickle.loads(pickle.dumps(env))
    assert np.array_equal(seen_in(twin, 150), seen_in(env, 150))
    assert not np.array_equal(seen_in(twin, 40, seed=1), before)


def test_a_file_is_read_anew_with_its_data():
    body = "raise ValueError(Path('policy.txt').read_text())"
    file = plugin("a.py", body, fields="policy: Path = Path('policy.txt')\nrepeatable = False")
    env = rl.vector_env(8)
    for policy in ("old", "new"):
        Path("policy.txt").write_text(policy)
        env.set_opponents([file])
        with pytest.raises(ValueError, match=policy):
            env.reset(seed=1)


@pytest.mark.parametrize("make", [rl.gym_env, lambda: rl.vector_env(2)], ids=["single", "vector"])
def test_opponents_that_are_refused_change_nothing(make):
    env = make()
    before = seen_in(env, 20, seed=1)
    with pytest.raises(InputError, match="at most 1, one for each other seat, not 2"):
        env.set_opponents(["hoarder", "novice"])
    with pytest.raises(InputError, match="hoarder"):
        env.set_opponents(["horder"])
    assert np.array_equal(seen_in(env, 20, seed=1), before)
