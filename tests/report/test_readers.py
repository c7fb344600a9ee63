"""What a page or a verdict must say, so that it cannot be misread."""

import re
import shutil
from pathlib import Path

import pytest

import tourney
from tests.support.browser import opened
from tests.support.exports import export, moodle
from tests.support.plugins import DATA
from tourney.report.numerals import UNITS

QUIET = {"workers": 0, "progress": False, "rounds": 1, "seed": 1}
BOT = "from tourney import Strategy\nclass Bot(Strategy):\n    def play(self, turn):\n"


@pytest.mark.parametrize("low", [0.04, 0.005, 0.0049, 0.00002])
def test_an_interval_that_leaves_out_zero_is_never_printed_from_zero(low):
    for ends in ((3, low, 6), (-3, -6, -low)):
        assert 0 not in map(float, UNITS["points"].cells(*ends)[1].split(" to "))


def test_a_difference_comes_with_what_each_scores(run):
    duel = tourney.compare("hoarder", "novice", effects=False, report=False, **QUIET)
    own = duel.standings["mean_score"][0]
    assert f"it scores {own:+.1f} a game, and novice {-own:+.1f}." in str(duel)
    challenge = run("hoarder", "novice", "random", challenger="hoarder", players=3, games=60)
    games = challenge.games.query("lineup == 0").groupby("strategy", observed=True)["score"].mean()
    row = next(row for row in challenge.report.tables[0].rows if row[0] == "novice")
    assert (row[1], row[2].figure) == (
        f"{games['hoarder']:+.1f}",
        f"{games['hoarder'] - games['novice']:+.1f}",
    )


def test_a_percentage_is_no_margin_by_points_and_a_keyword_wins_over_a_key():
    quiet = QUIET | {"report": False, "effects": False}
    with pytest.raises(tourney.InputError, match="margin: by points"):
        tourney.compare("hoarder", "novice", margin="5%", **quiet)
    with pytest.raises(tourney.InputError, match="margin: by points"):
        tourney.league("l", strategies="novice", margin="5%", **QUIET)
    Path("c.toml").write_text('max_games = 500\nrule = "jokers=0"')
    found = tourney.compare(
        "random", "novice", config="c.toml", games=4, rules={"jokers": 1}, **quiet
    )
    assert (found.summary.games, found.manifest.rules.jokers) == (4, 1)
    Path("g.toml").write_text('strategies = "novice"\nvary = {players = [2, 3], jokers = [0, 1]}')
    grid = tourney.grid("g", config="g.toml", players=4, games=4, report=False, **QUIET)
    assert (list(grid.record.vary), grid.cell(jokers=0).manifest.config.players) == (["jokers"], 4)


def test_a_grid_says_where_each_leads_and_opens_any_cell(browser):
    vary = ["hoarder.pool=0,60", "penalty_tiles=1,7"]
    field = {"strategies": ["hoarder", "most-points"], "rules": "classic", "games": 60}
    grid = tourney.grid("g", vary=vary, **field, **QUIET)
    with opened(browser, grid.path / "report.html", 390) as page:
        assert page.locator("#verdict p, #remarks p").all_inner_texts() == [
            "Of 4 cells, hoarder leads in 2 and nobody clearly leads in 2.",
            "hoarder leads where hoarder.pool is 0.",
            "Nobody clearly leads where hoarder.pool is 60.",
            "penalty_tiles has no effect here: the scores are the same for all its values.",
        ]
        page.locator("a", has_text="Open").last.click()
        cell = page.wait_for_selector("details details[open]")
        rate = grid.cell(**{"hoarder.pool": 60, "penalty_tiles": 7}).standings["win_rate"][0]
        assert "hoarder.pool=60, penalty_tiles=7" in cell.inner_text()
        assert f"{rate:.1%}" in cell.text_content()
        cell.query_selector("a").click()
        page.wait_for_selector(".rack .tile")
        game = grid.cell(**{"hoarder.pool": 60, "penalty_tiles": 7}).replay(0)
        assert page.evaluate("games[at.game].rounds[0].scores") == game["rounds"][0]["scores"]


def test_a_tuning_without_a_gain_says_to_keep_the_values(browser, cli):
    found = tourney.tune(
        "hoarder", "novice", ranges="pool=60", trials=2, games=40, out="t", **QUIET
    )
    assert tourney.load("t") == found
    Path("t/report.html").unlink()
    assert "SPEC:   hoarder:pool=0" in cli("report", "t").stdout
    with opened(browser, Path("t/report.html")) as page:
        assert page.inner_text("#verdict").startswith("Keep your values")
        assert "0.0 to 0.0" not in page.inner_text("main")
        assert "Gain" not in page.inner_text("main")


def test_a_tuning_whose_winner_was_only_lucky_does_not_advise_it(cli):
    lucky = {"ranges": "pool=0:40", "trials": 6, "games": 2, "final_games": 200, "out": "t"}
    found = tourney.tune("hoarder", "hoarder", **lucky, **QUIET | {"seed": 5})
    assert (found.parameters != found.start, found.improved) == (True, False)
    said = cli("report", "t").stdout
    assert "Keep your values: the best trial is worse." in said
    assert "SPEC:   hoarder:pool=0" in said


@pytest.mark.parametrize("version", [1, 2, 3])
def test_an_earlier_formats_search_loads_and_reports(cli, version):
    folder = shutil.copytree(DATA / f"format-{version}-tuning", "t")
    assert tourney.load(folder).trials
    assert cli("report", folder).exit_code == 0
    Path("t/result.json").unlink()
    assert "unfinished tuning" in cli("report", folder).stderr


def test_by_wins_the_page_leads_with_wins_and_names_its_unit(browser):
    found = tourney.compare("hoarder", "novice", by="wins", **QUIET)
    with opened(browser, found.path / "report.html") as page:
        titles = page.locator("th").all_inner_texts()
        assert titles.index("Win rate") < titles.index("Mean score")
        assert "Effect, in percentage points" in titles
        assert re.search("hoarder lays.*novice would lay", page.inner_text(".example"), re.DOTALL)


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    home = tmp_path_factory.mktemp("class")
    chatty = "        print(__file__, turn.rack)\n        assert turn.number < 60\n"
    work = {
        "Ana": "        return turn.best_play()",
        "Bo": "        return turn.best_play(lambda tile: 1)",
        "two-habits": f"{chatty}        return turn.best_play(keep='j')",
        "Di": "  oops",
        "Ed": "        return turn.best_play(keep='r1')",
        "Flo": "        return turn.best_play(keep='R1')",
    }
    students = export(
        moodle([(name, {"bot.py": BOT + body}) for name, body in work.items()]), str(home / "c.zip")
    )
    options = {"max_games": 64, "panel": ["hoarder", "most-points"], "isolation": "process"}
    more = {"strategies": "hoarder", "final": 3, "publish": home / "site"}
    return tourney.league(home / "l", submissions=students, **options, **more, **QUIET)


@pytest.mark.xdist_group("readers of a class")
class TestAClass:
    def test_the_teachers_page_adds_up_and_accuses_nobody(self, browser, marked):
        with opened(browser, marked.path / "report.html", within=marked.path) as page:
            first, second = marked.standings["rating"][:2]
            assert f"{second:+.1f} points per game" in page.inner_text("#verdict")
            assert f"{first:+.1f}" not in page.inner_text("#verdict")  # That is no student's.
            obvious, other = page.locator(".caution").all_inner_texts()
            assert "Ana, Bo. So does the bundled most-tiles." in obvious
            assert "Ed, Flo. That alone proves no copying" in other
            rows = page.locator("details:has(h2:text('By opponent')) tbody tr")
            for row, rating in zip(rows.all(), marked.standings["rating"], strict=False):
                cells = row.locator("[data-size]").evaluate_all(
                    "(all) => all.map((one) => +one.dataset.size)"
                )
                assert sum(cells) / 2 == pytest.approx(rating, abs=0.01)
            assert "(itself)" in rows.first.text_content()
            games = page.locator(".watch a").evaluate_all(
                "(all) => all.map((link) => games[link.hash.match(/game=(\\w+)/)[1]])"
            )
            assert len({str(one["rounds"]) for one in games}) == len(games) > 1
            assert not any(
                "hoarder (opponent)" in one["seats"]
                for one in page.evaluate("Object.values(games)")
            )
            page.locator("tr", has_text="two-habits").first.get_by_text("Open").click()
            assert page.inner_text("h1") == "Feedback for two-habits"

    def test_sorting_keeps_those_who_are_out_last(self, browser, marked):
        with opened(browser, marked.path.parent / "site/index.html") as page:
            board = page.locator(".sheet").first
            for title in ("Rating", "Rating", "Strategy", "Rank", "Rank"):
                board.locator("th", has_text=title).click()
                assert board.locator("td.name").last.inner_text() == "Di"
            assert "location.reload" not in page.content()

    def test_feedback_says_what_a_fault_costs_and_nothing_of_ours(self, browser, marked):
        with opened(browser, marked.path / "feedback/two-habits.html", 390) as page:
            assert "It costs the points of your whole rack" in page.inner_text(".trouble")
            assert 'File "bot.py"' in page.inner_text("main")
            assert not re.search(r"plugins/|tourney-\w|--rerun|-[0-9a-f]{8}/", page.content())
            log = page.locator("details pre")
            assert not log.is_visible()
            assert 100 < log.text_content().count("\n") <= 200


IN_SIGHT = """() => {
    const hidden = [];
    for (const [number, round] of games[at.game].rounds.entries()) {
        for (const turn of round.turns.keys()) {
            go(number, turn);
            const top = byId('bar').getBoundingClientRect().bottom;
            const hide = (box) => box.top < top || box.bottom > innerHeight;
            const laid = [...document.querySelectorAll('#table .new')];
            const caption = byId('caption');
            const cut = caption.scrollHeight > caption.clientHeight;
            if (cut || laid.some((one) => hide(one.getBoundingClientRect()))) hidden.push(turn);
        }
    }
    return hidden;
}"""


@pytest.mark.parametrize(("width", "height"), [(390, 844), (844, 390)])
def test_on_a_phone_the_caption_and_the_tiles_just_laid_are_in_sight(
    run, cli, browser, width, height
):
    for others in (["hoarder"], ["one-at-a-time", "novice", "hoarder"]):
        results = run("hoarder:label=a-strategy-with-a-long-name", *others, games=2, rounds=2)
        cli("replay", results.path, "--game", 0, "--html", "game.html")
        with opened(browser, Path("game.html"), width, height=height) as page:
            assert page.evaluate(IN_SIGHT) == []
            won = results.rounds.query("game == 0 and round == 1 and won")["score"].item()
            assert f"wins the round, with {won:+} points." in page.inner_text("#caption")
            for move in (lambda: page.click("#back"), lambda: page.fill("#scrub", "2")):
                page.click("#play")
                assert page.inner_text("#play") == "Pause"
                move()
                assert page.inner_text("#play") == "Play"
