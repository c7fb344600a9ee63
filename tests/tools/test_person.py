"""`tourney play`, with typed lines."""

import re

from typer.testing import CliRunner

import tourney
from tests.support.plugins import plugin
from tourney.cli.app import app


def played(lines, *words):
    words = ["play", *(words or ["most-points"]), "--seed", "5"]
    return CliRunner().invoke(app, words, input="\n".join(lines) + "\n", catch_exceptions=False)


def test_a_whole_game_is_the_engines_own():
    game = tourney.Game(3, 2, seed=5)
    bots = [None, tourney.bundled("hoarder")(), tourney.bundled("novice")()]
    lines = []
    while turn := game.turn:
        play = bots[turn.seat].play(turn) if turn.seat else turn.best_play()
        lines += [] if turn.seat else [str(play).upper()]
        game.step(play)
    said = played(lines, "hoarder", "novice", "--rounds", "2").stdout
    assert list(map(int, re.findall(r"total +([+-]?\d+)", said)[-3:])) == list(game.scores)
    winner = ["you", "hoarder", "novice"][game.scores.index(max(game.scores))]
    assert f"The game goes to {winner}." in said


def test_a_mistake_is_explained_and_asked_again():
    done = played(["banana", "r1 r2 r3", "r2 r3 j", "yes", "hint", "quit"])
    for words in ("is not a tile", "holds no r1", "must be worth 30", "The most that you can lay"):
        assert words in done.stdout
    assert "you:" not in done.stdout
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (0, "> You have left the table.")


def test_a_play_that_draws_the_penalty_says_so_first():
    assert "you:" not in played(["r10-12", "no", "yes"]).stdout
    said = played(["r10-12", "yes"]).stdout
    assert said.index("draws the penalty of 7") < said.index("you: laid r10 r11 r12, drew 7")
    assert "laid for you" in played(["nothing"], "novice", "--rules", "must-lay").stdout
    assert "you: drew 1" in played(["nothing"], "novice", "--rules", "classic").stdout


def test_a_bots_fault_is_shown_and_too_many_opponents_are_refused():
    said = played(["all"] * 60, plugin("mine.py", "1 / 0"), "--rounds", "1").stdout
    assert "ZeroDivisionError" in said
    assert "It is forfeited. The round goes to you." in said
    assert "do not fit into 4 seats" in played([], *["novice"] * 4).stderr
