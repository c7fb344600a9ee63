import json
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

from tests.support.browser import opened
from tests.support.plugins import plugin, rarely
from tourney.report.verdict import verdict
from tourney.workflows.reporting import write_report

AWKWARD = ["<b>x</b>", "=1+1", "$a_b$", "[red]", "_x", "</script>$\\frac$"]


def test_the_report_opens_offline_and_awkward_names_stay_text(cli, browser):
    entrants = [
        word
        for place, name in enumerate(AWKWARD)
        for word in ("-s", plugin(f"p{place}.py", name=name))
    ]
    shown = cli(
        "run", *entrants, "--games", 120, "--rounds", 2, "--workers", 0, "--out", "r"
    ).stdout
    assert all(f" {name} " in shown for name in AWKWARD)
    assert set(pd.read_csv("r/standings.csv")["strategy"]) == {*AWKWARD, "'=1+1"} - {"=1+1"}
    for plot in ("standings", "by_round", "distributions", "settling"):
        assert set(AWKWARD) <= set(ElementTree.parse(f"r/plots/{plot}.svg").getroot().itertext())
    with opened(browser, Path("r/report.html"), width=380) as page:
        assert set(page.locator("td.name").all_text_contents()) == set(AWKWARD)
        assert page.locator("b").count() == 0
        assert (
            page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)")
            == [True] * 6
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        links = [link.get_attribute("href") for link in page.locator("a").all()]
    assert len(links) == 2
    with opened(browser, Path("r", links[0])) as page:
        assert all(
            title.rpartition(" (seat")[0] in AWKWARD
            for title in page.locator(".player h2").all_text_contents()
        )


def test_csv_and_json_hold_the_same_numbers_and_the_report_is_written_again_alike(run, cli):
    results = run("most-tiles", "random", "novice", games=90, report=True)
    summary = json.loads((results.path / "summary.json").read_text())
    for name in ("standings", "pairs"):
        pd.testing.assert_frame_equal(
            pd.read_csv(results.path / f"{name}.csv"), getattr(results, name), check_dtype=False
        )
        pd.testing.assert_frame_equal(
            pd.DataFrame(summary[name]), getattr(results, name), check_dtype=False
        )
    page = (results.path / "report.html").read_text()
    (results.path / "report.html").unlink()
    cli("report", results.path)
    assert (results.path / "report.html").read_text() == page


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("entrants", "options", "statement"),
    [
        (["random", "novice"], {"games": 1}, "Only one block was played"),
        (["random", "random"], {}, "The scores were the same in every block"),
        (["random"], {}, "played only itself"),
        (
            ["random", "novice", "most-tiles", "most-points", "keep-pairs"],
            {"games": 4, "players": 2},
            "8 pairs never met",
        ),
        (["random", "novice", "most-tiles"], {"challenger": "novice"}, "The others never meet"),
    ],
)
def test_a_degenerate_run_gets_a_plain_statement_and_no_nan(run, entrants, options, statement):
    results = run(*entrants, **options)
    write_report(results)
    assert statement in repr(results)
    assert not any(
        table.isna().any().any()
        for table in (results.standings, results.pairs, results.summary.habits)
    )
    for name in ("report.html", "standings.csv", "pairs.csv", "summary.json"):
        assert not re.search(
            r"(?i)\bnan\b", re.sub(r"base64,[^\"]+", "", (results.path / name).read_text())
        )


def test_the_verdict_says_when_points_and_wins_disagree(run):
    summary = run("most-tiles", "novice", games=60).summary
    assert not any("disagree" in sentence for sentence in verdict(summary))
    upset = replace(summary, standings=summary.standings.assign(win_rate=[0.4, 0.6]))
    assert "Points and wins disagree: novice wins 60.0%" in verdict(upset)[-1]


def test_the_command_in_the_report_repeats_the_run(run, cli):
    import shlex

    import tourney
    from tourney.report.commands import repeat_command

    results = run(
        "score-aware:danger=[1,2]", f"{plugin('my é.py')}:label='a, b'", challenger="a, b", seed=4
    )
    cli(*shlex.split(repeat_command(results.manifest))[1:], "--workers", 0, "--out", "again")
    assert tourney.load("again").rounds.equals(results.rounds)


def test_results_show_in_a_notebook(run):
    results = run("most-tiles:label=<i>", "random")
    assert "<table>" in results._repr_html_()
    assert "<i>" not in results._repr_html_()
    assert results.plot("head-to-head")._repr_png_().startswith(b"\x89PNG")


def tiles(page, selector):
    return sorted(
        page.eval_on_selector_all(
            f"{selector} .tile", "(all) => all.map((tile) => tile.dataset.tile)"
        )
    )


@pytest.mark.parametrize(("rules", "players"), [("rummy-cube", 4), ("classic", 2)])
def test_the_replay_page_shows_the_tiles_of_the_json_at_every_step(
    run, cli, browser, rules, players
):
    results = run(
        plugin("a.py", rarely("1 / 0")), "most-tiles", games=100, rules=rules, players=players
    )
    number = results.faults["game"][0]
    game = json.loads(cli("replay", results.path, "--game", number, "--json").stdout)
    cli("replay", results.path, "--game", number, "--html", "game.html")
    with opened(browser, Path("game.html")) as page:
        for played in game["rounds"]:
            racks = [list(rack) for rack in played["racks"]]
            for turn in played["turns"]:
                page.keyboard.press("ArrowRight")
                rack = racks[turn["seat"]]
                rack += turn["drew"]
                for tile in turn["laid"]:
                    rack.remove(tile.partition("=")[0])
                assert tiles(page, "#table") == sorted(
                    tile for meld in turn["table"] for tile in meld
                )
                assert tiles(page, f'[data-seat="{turn["seat"]}"]') == sorted(rack)
                new = page.eval_on_selector_all(
                    "#table .new", "(all) => all.map((tile) => tile.dataset.tile)"
                )
                assert sorted(new) == sorted(turn["laid"])
                caption = page.text_content("#caption")
                assert ("PENALTY" in caption, "FAULT" in caption) == (
                    turn["penalty"],
                    bool(turn["fault"]),
                )
            page.click("#next")
        page.fill("#scrub", "0")
        assert tiles(page, "#table") == []
        page.click("#play")
        page.wait_for_function("document.getElementById('caption').textContent.startsWith('Turn')")
