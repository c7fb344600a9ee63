import json
from pathlib import Path

import pytest

import tourney

QUIET = {"workers": 0, "report": False, "progress": False, "effects": False}


@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
def test_a_clear_difference_is_better_after_the_fewest_blocks(cli):
    words = ["most-tiles", "novice", "--json", "--no-effects", "--out", "r"]
    answer = json.loads(cli("compare", *words).stdout)
    assert (answer["verdict"], answer["games"]) == ("better", 200)
    assert 0 < answer["ci_low"] < answer["difference"] < answer["ci_high"]
    assert tourney.load("r").pairs["ci_low"].tolist() == [answer["ci_low"]]
    assert "confidence sequences" in Path("r/report.html").read_text()


def test_the_verdict_is_said_of_the_first():
    assert tourney.compare("novice", "most-tiles", rounds=1, **QUIET).verdict == "worse"


@pytest.mark.slow
def test_a_strategy_is_equivalent_to_itself():
    found = tourney.compare("most-tiles", "most-tiles", **QUIET)
    assert (found.verdict, found.difference, found.finished, found.ci_high < 1) == (
        "equivalent",
        0,
        True,
        True,
    )


def test_against_a_field_each_takes_the_same_seat_on_the_same_deals():
    found = tourney.compare(
        "random", "random", field=["novice", "most-tiles"], max_games=60, **QUIET
    )
    seats = [
        found.games.query(f"strategy == '{label}'")[["block", "seat", "score"]]
        for label in ("random", "random#2")
    ]
    assert (found.verdict, found.manifest.config.players) == ("undecided", 3)
    assert seats[0].to_numpy().tolist() == seats[1].to_numpy().tolist()


@pytest.mark.parametrize("first", [2, 150])
@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
def test_a_resumed_comparison_stops_where_an_unbroken_one_does(first):
    options = {"rounds": 1, "margin": 8, **QUIET}
    whole = tourney.compare("random", "most-tiles", **options)
    stopped = tourney.compare("random", "most-tiles", max_games=first, **options | {"report": True})
    for _ in range(2):
        assert tourney.resume(stopped.path, games=10**6, **QUIET).rounds.equals(whole.rounds)


@pytest.mark.slow
def test_by_wins_the_difference_is_a_share_and_the_margin_one_point_in_a_hundred():
    found = tourney.compare("most-tiles", "novice", rounds=1, by="wins", **QUIET)
    assert (found.verdict, 0.8 < found.difference <= 1, found.manifest.config.compare.margin) == (
        "better",
        True,
        0.01,
    )
    twins = tourney.compare("most-tiles", "most-tiles", rounds=1, by="wins", margin="2%", **QUIET)
    assert (twins.verdict, twins.summary.games < 1000) == ("equivalent", True)
    with pytest.raises(tourney.InputError, match=r"write 0\.05 or 5%"):
        tourney.compare("random", "novice", by="wins", margin=5, **QUIET)
