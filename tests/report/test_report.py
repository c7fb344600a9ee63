import json
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import tourney
from tests.support.browser import opened
from tests.support.plugins import plugin
from tourney.report import tables
from tourney.report.plots import in_the_pack
from tourney.report.verdict import findings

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
        assert set(page.locator("td.name").all_text_contents()) >= set(AWKWARD)
        assert page.locator("b").count() == 0
        assert (
            page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)")
            == [True] * 6
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        page.click("text=The best game")
        page.wait_for_selector(".player h2")
        assert all(
            title.rpartition(" (seat")[0] in AWKWARD
            for title in page.locator(".player h2").all_text_contents()
        )


@pytest.mark.slow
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
        (["random", "random"], {}, "were level in every block"),
        (["random"], {}, "played only itself"),
        (
            ["random", "novice", "most-tiles", "most-points", "keep-pairs"],
            {"games": 4, "players": 2},
            "8 pairs never met",
        ),
        (["random", "novice", "most-tiles"], {"challenger": "novice"}, "The others never meet"),
    ],
)
@pytest.mark.slow
def test_a_degenerate_run_gets_a_plain_statement_and_no_nan(run, entrants, options, statement):
    results = run(*entrants, **options)
    results.write_report()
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
    assert not any("disagree" in sentence for sentence in findings(summary))
    upset = replace(summary, standings=summary.standings.assign(win_rate=[0.4, 0.6]))
    assert "Points and wins disagree: novice wins 60.0%" in findings(upset)[-1]


def test_a_tie_is_the_first_sentence_and_an_undecided_gap_beyond_zero_is_explained(run):
    summary = run("most-tiles", "most-points", "random", games=120).summary
    assert findings(summary)[0].startswith("No clear winner: the data cannot separate")

    order = list(summary.standings["strategy"])
    gaps = summary.gaps.assign(a=[order[0], order[0], order[1]], b=[order[1], order[2], order[2]])
    lucky = replace(summary, gaps=gaps.assign(difference=9.0, ci_low=1.0, ci_high=17.0, p_holm=0.1))
    assert any("among 3 pairs such a gap can be chance" in one for one in findings(lucky))


def test_if_a_plot_cannot_be_written_the_standings_are_still_printed(run, cli):
    run("most-tiles", "novice", out="r")
    Path("r/plots").symlink_to("on/a/disk/that/is/gone")
    if not Path("r/plots").is_symlink():
        pytest.skip("Wine makes no links")
    done = cli("report", "r")
    assert (
        done.exit_code,
        "Mean score" in done.stdout,
        "To try again: tourney report r" in done.stderr,
    ) == (1, True, True)


def test_the_score_is_split_by_how_rounds_are_won_and_lost(run):
    results = run("hoarder", "one-at-a-time")
    table, own = tables.outcomes(results.summary), results.rounds.query("strategy == 'hoarder'")
    row = next(row for row in table.rows if row[0] == "hoarder")
    assert (row[1].split()[0], float(row[2])) == (
        str(own["won"].sum()),
        pytest.approx(own["score"][own["won"]].mean(), abs=0.06),
    )
    assert sum(map(float, row[5:])) == pytest.approx(2 * own["score"].mean(), abs=0.11)


def test_a_far_off_entrant_is_kept_off_the_scale():
    ends = np.array([[mean, mean - 3, mean + 3] for mean in (47, 45, 40, 38, -532)], float)
    assert (in_the_pack(ends).tolist(), in_the_pack(ends[:4]).all()) == ([True] * 4 + [False], True)


def test_by_wins_a_grids_losing_cells_look_like_losses_at_any_table():
    field = {"strategies": ["novice", "hoarder"], "games": 96, "rounds": 1, "by": "wins"}
    grid = tourney.grid("g", vary="players=2,3,4", workers=0, report=False, **field)
    (mesh,) = grid.plot("heat").axes[0].collections
    signs = np.sign(mesh.get_array()).tolist()
    names = [label.get_text() for label in mesh.axes.get_yticklabels()]
    assert dict(zip(names, signs, strict=True)) == {"novice": [-1] * 3, "hoarder": [1] * 3}


def test_results_show_in_a_notebook(run):
    results = run("most-tiles:label=<i>", "random")
    assert "<table>" in results._repr_html_()
    assert "<i>" not in results._repr_html_()
    assert results.plot("head-to-head")._repr_png_().startswith(b"\x89PNG")
