"""Whatever the results, every interval is possible and every sentence agrees with the tables."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.made_up import entrant, manifest_of, summary_of
from tourney import Rules
from tourney.jobs.compare.report import comparison_report
from tourney.jobs.compare.summary import sequential_summary
from tourney.jobs.exploit.folder import ExploitRecord
from tourney.jobs.exploit.report import exploit_report
from tourney.jobs.grid.record import GridRecord
from tourney.jobs.grid.report import grid_report
from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.ranking.scores import COLUMNS, MatchScores
from tourney.jobs.league.record import LeagueRecord, LeagueSettings, Member
from tourney.jobs.league.report import league_report
from tourney.jobs.tune.figures import Tuned
from tourney.jobs.tune.folder import Trial
from tourney.jobs.tune.report import tuning_report
from tourney.jobs.tune.results import measured
from tourney.report import paper
from tourney.report.content import Table, walk
from tourney.report.pages import notebook_view, report_page
from tourney.report.terminal import as_text
from tourney.report.tournament import tournament_report
from tourney.tournament.settings import Comparing

LABELS = ["Ana", "Bo", "Cy", "Di", "Ed"]
NUMBER = r"[-+]?[\d,]*\d(?:\.\d+)?"
MEASURES = st.sampled_from(["points", "wins"])
STRENGTHS = st.lists(st.sampled_from([0, 0, 3, 20, 500]), min_size=5, max_size=5)
PLAY = st.fixed_dictionaries(
    {
        "blocks": st.sampled_from([1, 2, 7, 25, 110]),
        "strengths": STRENGTHS,
        "noise": st.sampled_from([0, 1, 30]),
        "faults": st.sampled_from([0, 0.1]),
        "seed": st.integers(0, 99),
    }
)
EXTENSIONS = st.sampled_from([[], [2]])


def number(text):
    return float(text.replace(",", "").replace("%", ""))


def plain(text):
    return " ".join(re.sub(r"[`\\{}$]", "", text).split())


def untagged(page):
    return html.unescape(re.sub(r"<wbr>|<(script|style).*?</\1>", "", page, flags=re.DOTALL))


def assert_sound(report, by):
    """In every medium: the same sentences and cells, and no impossible interval."""
    pages = (untagged(one) for one in (report_page(report), notebook_view(report)))
    media = [as_text(report), paper.markdown(report), *(re.sub("<.*?>", " ", one) for one in pages)]
    cells = [cell for table in report.tables for row in table.unlinked().rows for cell in row]
    for text in map(plain, media):
        for said in [*report.findings, *(one.text for one in report.cautions), *cells]:
            assert plain(said) in text.replace("&lt;", "<") or "<" in said
        assert not re.search(r"\b(nan|inf|None)\b", text)
    for table in (one for one in report.tables if one.rows):
        latex = plain(paper.latex_table(table))
        assert all(plain(row[1]) in latex for row in table.unlinked().rows)
    assert all(one.text in report.methods for one in report.cautions)
    assert all(len(re.findall(r"\. [A-Z]", one)) == 0 for one in report.verdict)
    more = [one for one in walk(report.sections({})) if isinstance(one, Table)]
    more = [one for one in more if one.name != "equilibrium"]  # Its weights are no wins.
    every = [*report.findings, *cells, *(cell for one in more for row in one.rows for cell in row)]
    for text in every:
        for low, high in re.findall(rf"({NUMBER}%?) to ({NUMBER}%?)", text):
            assert number(low) <= number(high)
            if by == "wins" and (high.endswith("%") or "percentage" in text):
                assert -100 <= number(low) < number(high) <= 100


def assert_claims_follow_the_ranks(report):
    table = next(one for one in report.tables if one.header[0] == "Rank")
    ranks = {row[1]: row[0] for row in table.rows}
    figures = {row[1]: row[2] for row in table.rows}
    may_lead = [label for label, rank in ranks.items() if rank.split("-")[0] == "1"]
    said = report.findings[0]
    if found := re.match(r"(?!Nobody)(\S+) (leads|is better:)", said):
        assert (may_lead, ranks[found[1]]) == ([found[1]], "1")
        assert figures[found[1]] in said
    elif re.match("No clear|Too few games to|Nobody leads|.* level", said):
        assert "1" not in ranks.values()
        assert said.startswith("Nobody") or all(label in said for label in may_lead[:4])
    for sentence in report.findings:
        ends = re.search(rf"interval ({NUMBER}) to ({NUMBER})\)", sentence)
        if ends and "is ahead of" in sentence:
            assert number(ends[1]) > 0
        if ends and re.search("(?i)its gap|the difference", sentence) and len(may_lead) > 1:
            is_explained = ", but" in sentence or "equivalent" in said
            assert number(ends[1]) <= 0 <= number(ends[2]) or is_explained


def assert_within_bounds(summary):
    standings, pairs = summary.standings, summary.pairs
    assert (standings["win_rate_low"] < standings["win_rate_high"]).all()
    assert standings[["win_rate_low", "win_rate_high"]].stack().between(0, 1 + 1e-9).all()
    for gaps in (pairs, summary.gaps):
        assert ((gaps["ci_low"] > 0) | (gaps["ci_high"] < 0))[gaps["decided"]].all()
        if summary.manifest.config.by == "wins":
            assert gaps[["ci_low", "ci_high"]].stack().between(-1, 1).all()
            assert (gaps["ci_low"] < gaps["ci_high"]).all()


@settings(max_examples=60)
@given(PLAY, st.integers(1, 5), st.integers(2, 4), MEASURES, st.booleans(), EXTENSIONS)
def test_a_run(play, entrants, players, by, challenged, earlier):
    challenger = "Ana" if challenged and entrants > 1 else None
    settings = {"players": players, "by": by, "challenger": challenger, "earlier_games": earlier}
    summary = summary_of(manifest_of(LABELS[:entrants], **settings), **play)
    report = tournament_report(summary)
    assert_within_bounds(summary)
    assert_sound(report, by)
    assert_claims_follow_the_ranks(report)
    if by == "points" and len(report.findings) > 1:
        said = re.match(
            rf"(?:The difference is|It is ahead of \S+ by) ({NUMBER})", report.findings[1]
        )
        if said:
            first, second = summary.standings["mean_score"][:2]
            assert abs(number(said[1]) - (first - second)) < 0.051
    if found := re.search(r"better than (\d) of", report.findings[0]):
        assert [row[-1] for row in report.tables[0].rows].count("better") == int(found[1])
    for caution in (one.text for one in report.cautions if "never varied" in one.text):
        steady = (row[3].split(" to ") for row in report.tables[-1].rows if row[1] in caution)
        assert all(low == high for low, high in steady)


@settings(max_examples=40)
@given(PLAY, st.integers(2, 4), st.integers(2, 4), MEASURES)
def test_a_comparison(play, entrants, players, by):
    comparing = Comparing(margin=0.01)
    manifest = manifest_of(LABELS[:entrants], players=players, by=by, compare=comparing)
    summary = sequential_summary(summary_of(manifest, **play))
    if summary.standing.blocks < summary.blocks:  # It would have stopped there.
        play = play | {"blocks": summary.standing.blocks}
        summary = sequential_summary(summary_of(manifest, **play))
    report = comparison_report(tournament_report(summary), summary, False)
    assert_within_bounds(summary)
    assert_sound(report, by)
    found = summary.standing
    assert found.verdict in report.findings[0]
    assert as_text(report).lower().count("the difference is") == 1
    if entrants == 2:
        own = summary.standings.set_index("strategy").loc["Ana"]
        low = own["win_rate_low"] - 1 / players if by == "wins" else own["ci_low"]
        assert (low > 1e-12) == (found.ci_low > 0)
        assert (own["rank_worst"] == 1) == (found.verdict == "better")


@settings(max_examples=10)
@given(st.lists(PLAY, min_size=3, max_size=3), st.integers(2, 3), MEASURES, EXTENSIONS)
def test_a_grid(plays, entrants, by, earlier):
    manifest = manifest_of(LABELS[:entrants], by=by, earlier_games=earlier)
    cells = [
        summary_of(manifest.with_settings(players=players), **play).standings.assign(
            players=players
        )
        for players, play in enumerate(plays, 2)
    ]
    about = {"config": manifest.config, "entrants": manifest.entrants}
    record = GridRecord(**about, rules={}, vary={"players": [2, 3, 4]})
    facts = pd.DataFrame({"players": [2, 3, 4], "games": 0})
    report = grid_report(record, pd.concat(cells, ignore_index=True), facts)
    assert_sound(report, by)
    named = [row[1] for row in report.tables[0].rows]
    clear = [one["strategy"][0] if one["rank_worst"][0] == 1 else "not clear" for one in cells]
    assert named == clear
    for label, count in re.findall(r"(\w+) leads in (\d|every)", report.findings[0]):
        label = "not clear" if label == "clearly" else label
        assert named.count(label) == (3 if count == "every" else int(count))


@settings(max_examples=40)
@given(PLAY, MEASURES, st.sampled_from([0, 2, 3]), st.sampled_from(["", "class", "corrected"]))
def test_a_league(play, by, final, kind):
    blocks = play["blocks"]
    members = [
        Member(entrant=entrant(label), family=label, student=kind and label, blocks={2: blocks})
        for label in LABELS
    ]
    if kind == "corrected":  # Ed is the later version of Ana.
        members[-1] = members[-1].model_copy(update={"family": "Ana", "entered": 1})
    settings = {"by": by, "final": final, "max_games": 2 * blocks, "planned_games": 2 * blocks}
    config = LeagueSettings(seed=0, margin=0.01, challenges=True, **settings)
    record = LeagueRecord(config=config, rules=Rules(), panel=[entrant("Panel")], members=members)
    strengths = dict(zip(LABELS, play["strengths"], strict=True))

    def scores(match):
        edge = strengths[match.entrant.label] - strengths.get(match.opponent.label, 0)
        own = np.random.default_rng([play["seed"], *match.key.encode()]).standard_t(3, blocks)
        points = edge + np.random.default_rng(0).normal(0, 9, blocks) + play["noise"] * own
        rows = np.zeros((blocks, 6))
        rows[:, :3] = np.column_stack([points, points > 0, own > 2 / (play["faults"] + 0.01)])
        return MatchScores(np.pad(rows, ((0, 0), (0, COLUMNS - rows.shape[1]))))

    board = Board(record, 2, scores)
    report = league_report([board], [{}])
    assert_sound(report, by)
    assert_claims_follow_the_ranks(report)
    said = " ".join(report.findings)
    assert ("Ana" in as_text(report)) == (kind != "corrected")
    assert not ("Too few games" in said and blocks >= 16)
    assert not ("draw lots" in said and board.final.unbeaten)


def test_a_leagues_methods_count_the_finalists_that_it_has():
    members = [Member(entrant=entrant(one), family=one, blocks={2: 20}) for one in LABELS[:3]]
    config = LeagueSettings(seed=0, margin=0.01, final=6, max_games=40, planned_games=40)
    record = LeagueRecord(config=config, rules=Rules(), panel=[entrant("Panel")], members=members)
    board = Board(record, 2, lambda _: MatchScores(np.zeros((20, COLUMNS))))
    assert "The best 3 then met" in league_report([board], [{}]).design


@settings(max_examples=30)
@given(PLAY, MEASURES, EXTENSIONS, st.booleans())
def test_a_tuning(play, by, earlier, is_rare):
    rng = np.random.default_rng(play["seed"])
    before = rng.normal(0, 9, play["blocks"])
    changed = np.arange(play["blocks"]) < (12 if is_rare else 999)
    after = before + changed * (
        play["strengths"][0] + play["noise"] * rng.standard_t(3, len(before))
    )
    if by == "wins":
        before, after = (1.0 * (one > 0) for one in (before, after))
    record = manifest_of(LABELS[:2], by=by, challenger="Ana", earlier_games=earlier)
    blocks = pd.DataFrame({"score": after, "gain": after - before, "lineup": 0})
    figures, improved = measured(blocks, record)
    trials = [Trial({"k": 0}, 0, 8), Trial({"k": 1}, 1, 8)]
    about = {"by": by, "start": {"k": 0}, "trials": trials, "record": record}
    tuned = Tuned("Ana:k=1", {"k": 1}, figures.score, figures.gain, improved, 8, 0, Path(), **about)
    report = tuning_report(tuned)
    assert_sound(report, by)
    assert "rummy-cube rules" in report.scope
    is_explained = "blocks differ" in report.findings[1]
    assert (figures.gain.ci_low > 0) == ("real gain" in report.findings[0] or is_explained)


@settings(max_examples=10)
@given(PLAY, st.integers(2, 4), st.sampled_from(["learned", "champion"]))
def test_an_exploit(play, players, chosen):
    manifest = manifest_of(LABELS[:2], players=players, challenger="Ana")
    fresh = summary_of(manifest, **play)
    own = fresh.standings.set_index("strategy").loc["Ana", ["mean_score", "ci_low", "ci_high"]]
    own_part = {"borrowed": [], "curve": [], "measured": 8, "trials": {8: {"chosen": chosen}}}
    record = ExploitRecord(**dict(manifest_of(["Bo"], players=players)), **own_part)
    curve = pd.DataFrame({"games": [8], "seconds": 1.0, "score": 0.0})
    report = exploit_report(record, fresh, tuple(own), curve)
    assert_sound(report, "points")
    assert ("can be beaten" in report.findings[0]) == (own["ci_low"] > 0)
    assert report.tables[0].rows[0][2] in report.findings[1]
