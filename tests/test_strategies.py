"""Every bundled strategy, found by listing the folder."""

import tomllib

import pytest

import tourney
from tests.support.plugins import ROOT
from tourney import Turn
from tourney.entrants.catalogue import bundled_candidates

BUNDLED = bundled_candidates()
FORK = "r1 r2 r4 k12 k13 j"  # The joker makes four low tiles a meld, or three high ones.
# A position that shows each one's idea, and what it lays there.
IDEAS = {
    "most-tiles": (Turn(FORK), "r1 r2 j=r3 r4"),
    "most-points": (Turn(FORK), "j=k11 k12 k13"),
    "score-aware": (Turn(FORK, opponents=[2]), "j=k11 k12 k13"),
    "random": (Turn("r1-4 k9"), "r1 r2 r3 r4"),
    "keep-pairs": (Turn("r5 r6 k12 k13 j", rules="classic"), "j=k11 k12 k13"),
    "novice": (Turn("r3 r6 k9", "r1-5"), "r6"),
    "joker-saver": (Turn("r1-3 k12 k13 j b7"), "r1 r2 r3"),
    "late-opener": (Turn("r11-13 k1", opening=True), "None"),
    "one-at-a-time": (Turn("r7 r8 k1", "r4-6"), "r7"),
    "champion": (Turn("r9-13 k1-3 o7", "b1-13", opening=True), "r11 r12 r13"),
    "master": (Turn("r9-13 k1-3 o7", "b1-13", opening=True, rules="classic"), "r11 r12 r13"),
    "hoarder": (Turn("r7 r8 k1", "r4-6"), "None"),
    "leftovers": (Turn(FORK, rules="must-lay"), "r1 r2 j=r3 r4"),
    "lookahead": (Turn("r1-3 k12 k13 j b7", rules="classic"), "r1 r2 r3"),
}


@pytest.mark.parametrize("name", BUNDLED)
def test_it_shows_its_idea_and_goes_out_when_it_can(name):
    strategy, (turn, laid) = tourney.bundled(name)(), IDEAS[name]
    assert str(strategy.play(turn)) == laid
    assert strategy.play(Turn("r7 r8", "r4-6")).rack == ()
    assert BUNDLED[name].summary


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [*sorted(BUNDLED.keys() - {"master"}), pytest.param("master", marks=pytest.mark.thorough)],
)
def test_it_passes_the_check(cli, name):
    checked = cli("check", name)
    assert (checked.exit_code, "passes" in checked.stdout) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize("file", sorted(ROOT.glob("configs/*.toml")), ids=lambda file: file.stem)
def test_every_bundled_config_plays(file):
    keys = tomllib.loads(file.read_text())
    quiet = {"config": file.stem, "workers": 0, "report": False, "progress": False, "rounds": 1}
    if "panel" in keys:
        games = 2 * len(keys["panel"])
        found = tourney.league("l", max_games=games, players=2, final=0, **quiet)
    elif "vary" in keys:
        found = tourney.grid("g", games=2, **quiet)
    else:
        found = tourney.run(games=8, **quiet)
    assert found.finished
    assert found.standings["faults"].sum() == 0 < found.standings["games"].sum()
