"""A league's page in a browser."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import tourney
from tests.support.browser import opened
from tests.support.plugins import plugin

pytestmark = pytest.mark.xdist_group("league page")
QUIET = {"workers": 0, "progress": False, "rounds": 1}


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    home = tmp_path_factory.mktemp("teacher")
    shaky = plugin(home / "a.py", "assert turn.number < 70\nreturn turn.best_play()", name="shaky")
    broken = plugin(home / "broken.py", top="oops")
    field = [shaky, broken, "hoarder", "novice", "random", "keep-pairs", "late-opener"]
    return tourney.league(home / "l", strategies=field, max_games=64, final=3, seed=1, **QUIET)


@pytest.fixture
def page(request, browser, league):
    with opened(browser, league.path / "report.html", getattr(request, "param", 390)) as shown:
        yield shown


def watched(page):
    """The game that is open, as the page carries it."""
    page.wait_for_selector(".rack .tile")
    return page.evaluate("games[at.game]")


@pytest.mark.parametrize("page", [390, 1280], indirect=True)
def test_everybody_is_counted_and_can_be_watched(page, league):
    board = page.locator(".sheet").first
    assert board.locator("tbody tr").count() == 7
    assert re.search(r"\b7 entrants", page.locator(".how").first.text_content())
    for label in league.standings.query("status == 'ranked'")["strategy"]:
        board.locator("tr", has_text=label).locator("a").click()
        assert label in " ".join(watched(page)["seats"])
        page.click("#close")
    assert "NameError" in page.locator(".trouble", has_text="broken is out").text_content()


def test_a_game_that_is_closed_just_after_a_step_stays_closed(page):
    page.locator("a", has_text="A typical game").first.click()
    watched(page)
    # The step's late change of address falls between the click and the event that follows it.
    page.evaluate("""() => {
        const usual = setTimeout, late = [];
        window.setTimeout = (deed) => late.push(deed);
        go.noted = Date.now();
        step(1);
        window.setTimeout = usual;
        byId("close").click();
        late.forEach((deed) => deed());
    }""")
    page.wait_for_selector("#viewer", state="hidden", timeout=10_000)


def test_it_shows_no_local_path_and_explains_its_words(page, league):
    assert str(league.path.parent) not in page.content()
    assert "equilibrium" not in page.text_content("#verdict")
    assert "drew lots" in page.text_content("main")


@pytest.mark.parametrize("page", [390, 1280], indirect=True)
def test_a_ranked_entrants_fault_is_explained_and_leads_to_its_turn(page):
    box = page.locator(".trouble", has_text="AssertionError")
    assert "shaky" in box.text_content()
    box.locator("a").click()
    assert "FAULT: AssertionError" in page.wait_for_selector("#caption.alarm").text_content()


def test_a_typical_game_is_the_median_and_has_the_number_that_replay_wants(page, league):
    for link in page.locator("a", has_text="A typical game").all():
        sides = re.match(r"A typical game of (\S+) against (\S+),", link.text_content()).groups()
        link.click()
        game = watched(page)
        replayed = league.replay(*sides, int(re.search(r"Game (\d+)", game["title"])[1]))
        assert game["seats"] == replayed["seats"]
        assert game["rounds"][0]["scores"] == replayed["rounds"][0]["scores"]
        page.click("#close")
    count = league.matches.set_index(["strategy", "opponent"])["games"][sides]
    own = [league.replay(*sides, number) for number in range(count)]
    scores = sorted(one["rounds"][0]["scores"][number % 2] for number, one in enumerate(own))
    number = int(re.search(r"Game (\d+)", game["title"])[1])
    assert game["rounds"][0]["scores"][number % 2] == scores[count // 2]


def test_a_full_page_gives_commands_for_the_rest(browser, league, cli, monkeypatch):
    monkeypatch.setattr("tourney.report.pages.MOST_ROUNDS", 1)
    copy = shutil.copytree(league.path, Path("DIR"))
    cli("report", copy)
    with opened(browser, copy / "report.html") as page:
        cell = page.locator(".sheet").first.locator("td", has_text="tourney replay").last
        assert cli(*shlex.split(cell.locator("code").text_content())[1:]).exit_code == 0
    assert Path("game.html").is_file()
