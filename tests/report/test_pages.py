"""The pages in a browser, as readers use them."""

import json
import re
import shutil
from base64 import b64decode
from pathlib import Path

import pytest
from matplotlib.text import Text

import tourney
from tests.support.browser import opened
from tests.support.plugins import plugin, rarely
from tourney.effects.sums import typical_step

QUIET = {"workers": 0, "progress": False, "rounds": 1}
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll('body *')]
    .filter((one) => one.offsetWidth && [...one.childNodes].some((node) => node.nodeValue?.trim()))
    .map((one) => parseFloat(getComputedStyle(one).fontSize)))"""


def alone(folder):
    Path("alone").mkdir()
    return Path(shutil.copy(Path(folder, "report.html"), "alone"))


def assert_fits_a_phone(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(SMALLEST_TEXT) >= 11
    for source, width in page.evaluate(
        "[...document.images].filter((one) => one.offsetWidth).map((one) => [one.src, one.width])"
    ):
        svg = b64decode(source.partition(",")[2]).decode()
        sizes = re.findall(r"font(?:-size)?: [^;\"]*?([\d.]+)px", svg)
        assert (
            min(map(float, sizes)) * width / float(re.search(r'viewBox="0 0 ([\d.]+)', svg)[1])
            >= 11
        )


def tiles(page, selector):
    return page.eval_on_selector_all(
        selector, "(all) => all.map((tile) => tile.dataset.tile).sort()"
    )


def test_a_comparison_travels_as_one_file_and_its_links_open_at_their_turn(browser):
    found = tourney.compare(plugin("a.py", rarely("1 / 0")), "joker-saver", max_games=200, **QUIET)
    with opened(browser, alone(found.path), width=390) as page:
        assert_fits_a_phone(page)
        assert page.locator(".example .tile").count() > 10
        page.click("text=Watch the first fault")
        page.wait_for_selector("#caption.alarm")
        assert page.text_content("#caption").startswith(f"Turn {found.faults['turn'][0]}: mine")
        assert_fits_a_phone(page)
        page.click("#back")
        caption = page.text_content("#caption")
        page.wait_for_function(f"location.hash.endsWith('turn={found.faults['turn'][0] - 1}')")
        page.reload()
        assert page.text_content("#caption") == caption
        page.click("#close")
        page.click(".example a")
        page.wait_for_function("document.getElementById('caption').offsetWidth > 0")
        turn = typical_step(found.steps, found.effects["kind"][0])["turn"].item()
        page.click("#next")
        assert page.text_content("#caption").startswith(f"Turn {turn}:")


def test_a_league_travels_as_one_file_and_fits_a_phone(browser):
    entrants = ["hoarder:label=<b>x</b>", "novice", "random", plugin("a.py", top="oops")]
    found = tourney.league("l", strategies=entrants, players=[2, 3], max_games=48, **QUIET)
    with opened(browser, alone(found.path), width=390) as page:
        assert_fits_a_phone(page)
        assert (
            page.locator("b").count(),
            page.locator("img").count(),
            page.locator(".trouble").count(),
        ) == (0, 4, 2)
        page.click("text=A typical game of")
        page.wait_for_selector(".rack .tile")
        page.keyboard.press("End")
        assert "the game, with" in page.text_content("#caption")


def test_a_page_of_200_entrants_is_small_searchable_and_sortable(browser):
    results = tourney.run(
        strategies=[f"keep-pairs:hope={[hope / 20 for hope in range(200)]}"], games=1200, **QUIET
    )
    assert (results.path / "report.html").stat().st_size < 3e6
    with opened(browser, alone(results.path), width=390) as page:
        assert_fits_a_phone(page)
        sheet = page.locator(".sheet").first
        shown = sheet.locator("tbody tr:visible td.name")
        assert shown.count() == 20
        sheet.locator("th", has_text="Mean score").click(click_count=2)
        cells = sheet.locator("[data-title='Mean score']")
        means = cells.evaluate_all("(all) => all.map((cell) => Number(cell.dataset.size))")
        assert means == sorted(means) != sorted(means, reverse=True)
        sheet.locator("input").fill("HOPE=7.35")
        assert shown.all_text_contents() == ["keep-pairs:hope=7.35"]
        sheet.locator("input").fill(sheet.locator("tr:visible td.lead").text_content())
        assert "keep-pairs:hope=7.35" in shown.all_text_contents()
        sheet.locator("input").fill("<b>nobody")
        assert sheet.locator(".nothing").inner_text() == 'No row contains "<b>nobody".'


def test_a_notebook_shows_a_replay_in_the_viewer(run, browser):
    game = run("hoarder", "novice").replay(3)
    Path("cell.html").write_text(game._repr_html_(), "utf-8")
    with opened(browser, Path("cell.html")) as page:
        viewer = page.frame_locator("iframe")
        viewer.locator("#next").click()
        assert viewer.locator("#caption").text_content().startswith("Turn 0")
        assert viewer.locator("#game-title").text_content().startswith("Game 3")
    assert json.loads(json.dumps(game))["game"] == 3


def test_the_first_screen_of_a_phone_has_the_title_the_verdict_and_the_plot(browser):
    found = tourney.run(games=120, **QUIET)
    with opened(browser, found.path / "report.html", 390) as page:
        plot = page.locator("img").first.bounding_box()
        assert plot["y"] + plot["height"] < 700
        assert page.locator("#verdict p").count() <= 2
        assert page.evaluate("document.documentElement.scrollHeight") < 2500
        assert page.locator(".sheet").first.locator("th:visible").count() == 4
        assert page.locator("input[type=search]").count() == 0


WALK = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const names = (selector) => all(selector).map((tile) => tile.dataset.tile).sort();
    const seen = [];
    for (let turn = 0; turn < Number(document.getElementById('scrub').max); turn++) {
        document.getElementById('next').click();
        seen.push({
            table: names('#table .tile'), ringed: names('#table .new'),
            named: names('#caption .laid .tile'),
            rack: names('.moving .tile'), caption: document.getElementById('caption').textContent,
            still: all('.meld:not(.made)').map((meld) => meld.style.gridArea + meld.textContent),
            melds: all('.meld').map((meld) => meld.style.gridArea + meld.textContent),
            bottom: document.querySelector('.moving').getBoundingClientRect().bottom,
        });
    }
    document.getElementById('next').click();
    return seen;
}"""


@pytest.mark.parametrize(
    ("rules", "players"),
    [pytest.param("rummy-cube", 4, marks=pytest.mark.thorough), ("classic", 2)],
)
def test_the_replay_shows_the_game_at_every_step(run, cli, browser, rules, players):
    results = run(
        plugin("a.py", rarely("1 / 0")),
        "most-tiles",
        games=40,
        rounds=5,
        rules=rules,
        players=players,
    )
    number = results.faults["game"][0]
    game = json.loads(cli("replay", results.path, "--game", number, "--json").stdout)
    cli("replay", results.path, "--game", number, "--html", "game.html")

    def plain(some):
        return sorted(tile.partition("=")[0] if rules == "classic" else tile for tile in some)

    with opened(browser, Path("game.html"), width=390) as page:
        for played in game["rounds"]:
            racks, before = [list(rack) for rack in played["racks"]], []
            for turn, seen in zip(played["turns"], page.evaluate(WALK), strict=True):
                rack = racks[turn["seat"]]
                rack += turn["drew"]
                for tile in turn["laid"]:
                    rack.remove(tile.partition("=")[0])
                assert plain(seen["table"]) == plain(
                    tile for meld in turn["table"] for tile in meld
                )
                assert (seen["rack"], plain(seen["ringed"])) == (sorted(rack), plain(turn["laid"]))
                assert (
                    seen["named"] == seen["ringed"]
                    or f"lays {len(turn['laid'])} tiles" in seen["caption"]
                )
                assert ("PENALTY" in seen["caption"], "FAULT" in seen["caption"]) == (
                    turn["penalty"],
                    bool(turn["fault"]),
                )
                assert set(seen["still"]) <= set(before)
                assert seen["bottom"] < 850
                before = seen["melds"]
        winner = results.games.query(f"game == {number} and rank == 1").iloc[0]
        assert f"{winner.strategy} (seat {winner.seat}) wins the game" in page.text_content(
            "#sheet"
        )
        page.fill("#scrub", "0")
        assert tiles(page, "#table .tile") == []
        page.click("#play")
        page.wait_for_function("document.getElementById('caption').textContent.startsWith('Turn')")


@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
def test_a_caption_speaks_of_left_out_strategies_only_when_there_are_some():
    def page(strategies):
        return (
            tourney.run(strategies=strategies, games=40, **QUIET).path / "report.html"
        ).read_text()

    duel, field = page(["hoarder", "novice"]), page(["late-opener:tiles=[3,4,5,6,7,8,9,10,11]"])
    assert ("It shows the first 8" in duel, "It shows the first 8" in field) == (False, True)
    assert "1 pairs" not in duel
    assert "late-opener:<wbr>tiles=9" in field


def test_a_long_game_keeps_its_rounds_and_its_suspense_on_a_phone(browser):
    label = "a-strategy-with-a-very-long-name"
    faulty = plugin("a.py", "assert turn.round != 3\nreturn None", name=label)
    options = QUIET | {"rounds": 60, "games": 4, "rules": "classic"}
    found = tourney.run(strategies=[faulty, "hoarder", "hoarder", "hoarder"], **options)
    with opened(browser, alone(found.path), width=390) as page:
        page.click("text=The best game")
        page.wait_for_selector(".rack .tile")
        assert "Round 0" not in page.text_content("#sheet")
        assert "wins" not in page.text_content("#sheet")
        scrubber = page.locator("#scrub").bounding_box()
        assert (scrubber["width"] > 300, scrubber["height"] >= 32) == (True, True)
        tops = page.evaluate("""() => Array.from({length: 60}, () => {
            byId('next').click();
            return byId('felt').getBoundingClientRect().top + scrollY;
        })""")
        assert len(set(tops)) == 1
        page.keyboard.press("End")
        for words in ("Round 59", "Round 3 (forfeited)", "(blocked)", "Result:"):
            assert words in page.text_content("#sheet")
        assert_fits_a_phone(page)
        lines = page.evaluate("""[...document.querySelectorAll('#sheet tr > * + *')].map((cell) => {
            const range = document.createRange();
            range.selectNodeContents(cell);
            return new Set([...range.getClientRects()].map((box) => box.top)).size;
        })""")
        assert set(lines) == {1}
        page.keyboard.press("Home")
        page.click("#play")
        page.keyboard.press("Space")
        assert page.text_content("#play") == "Play"
        page.keyboard.press("Space")
        assert page.text_content("#play") == "Pause"


def test_plots_never_leave_out_the_winner(run):
    field = ["hoarder", "most-tiles", "most-points", "keep-pairs", "joker-saver", "score-aware"]
    results = run(*field, games=300, players=2)
    assert results.standings["strategy"][0] == "hoarder"
    for name in ("by_round", "distributions", "settling"):
        assert "hoarder" in [text.get_text() for text in results.plot(name).findobj(Text)]
