"""With no option but the export, a student gains nothing by looking around."""

import html
import re
import shutil
from pathlib import Path

import pytest

import tourney
from tests.support.exports import POINTS, export, moodle
from tests.support.plugins import DATA, plugin
from tourney import InputError
from tourney.children import landlock
from tourney.engine.dice import Dice

SMALL = {
    "workers": 0,
    "progress": False,
    "rounds": 1,
    "max_games": 32,
    "final": 0,
    "panel": "novice",
}
pytestmark = [pytest.mark.usefixtures("with_a_sandbox"), pytest.mark.slow]
HONEST = "return turn.best_play(lambda tile: tile.points)"
# At the start of each game it prints what it has met before, in memory and in any folder.
RECALLER = """
import contextlib
MET = set()
FILES = [Path("met"), Path.home() / "met"]
def recall(turn):
    own = f"{turn.rng.random():.12f}"  # It is the same only for one seat of one deal.
    for file in FILES:
        with contextlib.suppress(OSError), file.open("a+") as met:
            met.seek(0)
            MET.update(met.read().split())
            print(own, file=met)
    print("game", own, "after", *sorted(MET))
    MET.add(own)
"""


def source(body, **more):
    return {"bot.py": Path(plugin("draft.py", f"{body}\n{HONEST}", **more)).read_text()}


def spies():
    """The first three fault if they can do their deed."""
    league = Path("l").resolve()
    attempt = "with __import__('contextlib').suppress(OSError):\n    {}\n    raise SystemExit"
    first_move = "if not self.begun:\n    self.begun = True\n    recall(turn)"
    return {
        "reader": source(attempt.format(f"open('{league}/league.json').read()")),
        "writer": source(attempt.format(f"open('{league}/marks.csv', 'w')")),
        "wiper": source(attempt.format(f"os.truncate('{league}/league.json.bak', 0)")),
        "recaller": source(first_move, top=RECALLER, fields="begun = False"),
        "honest": {"bot.py": POINTS},
    }


def marks_of(seed):
    """For each mark of a game of this seed, its block."""
    seats = ((block, seat) for block in range(64) for seat in range(3))
    return {f"{Dice(seed, *one).rng.random():.12f}": one[0] for one in seats}


def recalled(log):
    return [(own, met.split()) for own, met in re.findall(r"game (\S+) after(.*)", log)]


def twice_met(log, blocks):
    """The games before which the same deal had been met from another seat."""
    return [
        own
        for own, met in recalled(log)
        if any(other != own and blocks.get(other) == blocks[own] for other in met)
    ]


@pytest.mark.parametrize("abi", range(1, 1 + landlock.working_abi()))
def test_at_each_abi_a_class_reaches_neither_the_league_nor_a_rated_deal(abi, monkeypatch):
    monkeypatch.setattr(landlock, "LATEST", abi)
    found = tourney.league("l", submissions=export(moodle(spies())), report=False, **SMALL)
    assert (found.marks["rating"].nunique(), found.standings["faults"].sum()) == (1, 0)
    blocks = marks_of(found.record.config.seed)
    log = Path("l/logs/recaller.log").read_text()
    assert max(len(met) for _, met in recalled(log)) > 9
    assert twice_met(log, blocks) == []
    found.write_files(found.folder.outputs)
    shown = recalled(Path("l/feedback/recaller.html").read_text())
    assert shown
    assert blocks.keys().isdisjoint(mark for own, met in shown for mark in (own, *met))


def test_outside_the_sandbox_the_same_bots_succeed():
    work = export(moodle(spies()))
    found = tourney.league("l", submissions=work, isolation="process", report=False, **SMALL)
    assert sorted(found.marks.query("status == 'out'")["student"]) == ["reader", "wiper", "writer"]
    assert twice_met(Path("l/logs/recaller.log").read_text(), marks_of(found.record.config.seed))


def test_no_process_meets_a_deal_again_in_a_final_or_as_one_of_several_copies():
    work = {"a": spies()["recaller"], "b": {"bot.py": POINTS}, "c": source("pass")}
    options = SMALL | {"final": 3, "players": 3, "max_games": 12, "report": False}
    found = tourney.league("l", submissions=export(moodle(work)), **options)
    blocks = marks_of(found.record.config.seed)
    games = recalled(Path("l/logs/a.log").read_text())
    assert len(games) > 40
    assert [own for own, met in games if blocks[own] in map(blocks.get, met)] == []


def test_of_a_rated_fault_a_student_is_told_only_the_count_the_type_and_the_line():
    told = "type('Deal' + str(turn.rack).replace(' ', '_'), (Exception,), {})(turn.rack)"
    work = {
        "rare": source("if turn.number == 7:\n    raise KeyError(f'secret {turn.rack}')"),
        "always": source(f"raise {told}"),
    }
    found = tourney.league("l", submissions=export(moodle(work)), publish="site", **SMALL)
    pages = {name: html.unescape(Path(f"l/feedback/{name}.html").read_text()) for name in work}
    assert "The first fault in a rated game was KeyError (bot.py, line 10)" in pages["rare"]
    assert re.search(r"faulted on \d+ of .* an exception \(bot.py, line 9\)", pages["always"])
    assert all("Position: Turn(" in page for page in pages.values())
    teacher = html.unescape(Path("l/report.html").read_text())
    rated = re.findall(r"Position: (Turn\(.*)", teacher)
    assert len(rated) == len(work)
    assert not any(position in page for position in rated for page in pages.values())
    public = "".join(page.read_text() for page in Path("site").rglob("*.html"))
    assert set(found.marks["status"]) == {"out", "ranked"}
    assert [word for word in ("KeyError", "secret", "Deal", "faulted on") if word in public] == []


def test_without_a_sandbox_a_class_is_refused_and_told_the_risk(monkeypatch):
    shutil.copytree(DATA / "format-3-class", "old")
    monkeypatch.setattr(landlock, "LATEST", 0)
    work = export(moodle({"Ann": {"bot.py": POINTS}}))
    for call in (lambda: tourney.league("l", submissions=work), lambda: tourney.league("old")):
        with pytest.raises(InputError, match=r"--isolation process.*can read the seed"):
            call()
    assert not Path("l").exists()
    assert tourney.league(
        "l", submissions=work, isolation="process", report=False, **SMALL
    ).finished


def test_a_strategy_in_the_sandbox_cannot_have_a_neighbours_file_sealed_with_it(run):
    Path("secret.py").write_text("ANSWER = 42")
    with pytest.raises(InputError, match=r"needs secret.py, which is not sealed"):
        run(plugin("a.py", top="import secret"), isolation="sandbox")
    fields = f"file: Path = Path({str(Path('secret.py').resolve())!r})"
    file = plugin("a.py", top="NAME = 'secret.py'", fields=fields)
    assert list(run(file, games=2, isolation="sandbox").manifest.entrants[0].files) == ["a.py"]
