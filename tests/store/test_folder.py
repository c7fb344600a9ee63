import json
import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import tourney
from tests.support import processes
from tests.support.digests import digest
from tests.support.plugins import DATA, plugin
from tourney import InputError
from tourney.store.output_folder import locked


def extended(run, *strategies):
    """A run of 60 games in several parts."""
    path = run(*strategies, games=20).path
    for games in (40, 60):
        results = tourney.resume(path, games=games, workers=0, report=False)
    return results


def edit_manifest(path, **changes):
    (path / "run.json").write_text(
        json.dumps(json.loads((path / "run.json").read_text()) | changes)
    )


def test_pandas_reads_the_results_folder_as_rounds(run):
    results = extended(run, "random", "novice")
    pd.testing.assert_frame_equal(pd.read_parquet(results.path / "results"), results.rounds)


def test_an_extended_run_equals_one_that_long_from_the_start(run):
    entrants = ("random", "novice", "most-tiles")
    assert extended(run, *entrants).rounds.equals(run(*entrants, games=60).rounds)


def test_a_run_cannot_be_resumed_to_fewer_games_than_it_has(run):
    with pytest.raises(InputError, match="already has 20 games"):
        tourney.resume(run("random").path, games=10)


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    chunk = pq.read_metadata(path).row_group(0).column(3)
    content[
        (chunk.dictionary_page_offset or chunk.data_page_offset) + chunk.total_compressed_size - 1
    ] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("kind", ["results", "moves"])
@pytest.mark.parametrize(
    "harm", [lambda path: path.write_bytes(path.read_bytes()[:200]), flip_a_bit, Path.unlink]
)
@pytest.mark.slow
@pytest.mark.portable
def test_a_damaged_part_is_named_and_played_again(run, caplog, kind, harm):
    whole = extended(run, "random", "most-tiles")
    rounds, victim = whole.rounds, sorted(whole.path.glob(f"{kind}/*.parquet"))[-2]
    game = 2 * int(victim.name.split("-")[0])
    replayed = whole.replay(game)
    harm(victim)
    assert tourney.load(whole.path).finished == (kind == "moves")
    assert (victim.name if victim.exists() or kind == "moves" else "unfinished") in caplog.text
    mended = tourney.resume(whole.path, workers=0, report=False)
    assert (mended.rounds.equals(rounds), mended.replay(game) == replayed, mended.troubles) == (
        True,
        True,
        [],
    )


@pytest.mark.slow
@pytest.mark.usefixtures("blank_plots")
def test_after_a_failed_write_the_run_is_unfinished_and_resumes_to_the_same_results(run, cli):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    words = ["-s", "random", "-s", "most-tiles", "--games", 1500, "--rounds", 2, "--workers", 0]
    failed = processes.tourney("run", *words, "--seed", 0, "--out", "r", preexec_fn=small_disk)
    assert (failed.returncode, "Traceback" in failed.stderr) == (1, False)
    assert f"cannot write {Path('r').resolve()}" in failed.stderr
    assert "tourney resume r" in failed.stderr
    assert "This run is unfinished" in cli("report", "r").stdout
    assert "This run is unfinished" in Path("r/report.html").read_text()
    assert tourney.resume("r", workers=0, report=False).rounds.equals(
        run("random", "most-tiles", games=1500).rounds
    )


def test_a_run_with_no_finished_block_loads_and_reports(run, cli):
    path = run("random", "novice").path
    shutil.rmtree(path / "results")
    assert "No game has been finished yet" in cli("report", path).stdout
    results = tourney.load(path)
    assert [
        len(table) for table in (results.rounds, results.games, results.standings, results.pairs)
    ] == [0] * 4


def test_a_folder_that_holds_a_run_or_its_file_names_is_never_overwritten(run):
    path = run("random").path
    before = (path / "run.json").read_bytes()
    with pytest.raises(InputError, match="already holds a run"):
        run("novice", out=path)
    assert (path / "run.json").read_bytes() == before
    Path("report.html").write_text("mine")
    with pytest.raises(InputError, match="would overwrite"):
        run("novice", out=".")


def test_two_writers_cannot_share_a_folder(run):
    path = run("random").path
    with locked(path), pytest.raises(InputError, match="in use"):
        tourney.resume(path)


def test_a_newer_format_is_refused(run):
    edit_manifest(path := run("random").path, format_version=99)
    with pytest.raises(InputError, match="format version 99, which is newer"):
        tourney.load(path)


def test_another_play_version_opens_but_does_not_resume(run):
    edit_manifest(path := run("random").path, play_version=0)
    assert tourney.load(path).replay(0)["game"] == 0
    with pytest.raises(InputError, match="different games"):
        tourney.resume(path, games=40)


@pytest.mark.slow
@pytest.mark.portable
@pytest.mark.usefixtures("blank_plots")
def test_load_report_and_replay_run_no_stored_code_and_resume_refuses_changed_code(run, cli):
    path = run(plugin("a.py"), "random").path
    next(path.glob("plugins/*/a.py")).write_text("open('ran', 'w')")
    assert [
        cli(*words).exit_code for words in (["report", path], ["replay", path, "--game", 1])
    ] == [0, 0]
    assert "has been changed" in cli("resume", path).stderr
    assert not Path("ran").exists()


@pytest.mark.slow
@pytest.mark.portable
def test_a_run_folder_of_format_1_loads_reports_and_replays(cli):
    path = shutil.copytree(DATA / "format-1", Path("old"))
    stored = pd.read_csv(path / "standings.csv")
    results = tourney.load(path)
    # The intervals of rates have since been corrected.
    stored = stored.drop(columns=stored.filter(regex="_(rate|won|place)_").columns)
    pd.testing.assert_frame_equal(results.standings[stored.columns], stored)
    assert (results.finished, len(results.faults), len(results.timings)) == (True, 1, 3)
    assert cli("report", path).exit_code == 0
    for game, rows in results.games.groupby("game"):
        assert results.replay(game)["rounds"][-1]["cumulative"] == rows["score"].tolist()


def test_a_change_of_working_folder_loses_nothing(run):
    Path("elsewhere").mkdir()
    wanderer = plugin(
        "a.py", f"os.chdir({str(Path('elsewhere').resolve())!r})\nreturn turn.best_play()"
    )
    assert run(wanderer, out="r").path == Path("r").resolve()
    assert (tourney.load("r").finished, list(Path("elsewhere").iterdir())) == (True, [])


@pytest.mark.parametrize(
    ("name", "released"),
    [
        ("faults", "cca5597c9baf725c"),
        ("object", "16d8cba742767383"),
        ("comparison", "bec123c7ca44e4f2"),
    ],
)
@pytest.mark.slow
@pytest.mark.portable
def test_a_folder_of_format_1_resumes_to_what_its_release_would_have_played(cli, name, released):
    if name == "object" and sys.version_info[:2] != (3, 11):
        pytest.skip("the stored object is Python 3.11's")
    path = shutil.copytree(DATA / f"format-1-{name}", Path("old"))
    before = tourney.load(path)
    assert (before.finished, before.manifest.rules.on_fault, len(before.faults)) == (
        True,
        "pass",
        name == "faults",
    )
    replayed, rerun = (cli("replay", path, "--game", 0, *how).stdout for how in ([], ["--rerun"]))
    assert re.sub(r"\(.*\)", "", replayed) == re.sub(r"\(.*\)", "", rerun) != ""
    assert digest(tourney.resume(path, games=40, workers=0, report=name == "faults")) == released
    assert json.loads((path / "run.json").read_text())["format_version"] == 5
    assert tourney.load(path).summary.games == 40


def test_a_folder_of_format_2_loads_replays_and_resumes():
    path = shutil.copytree(DATA / "format-2", Path("old"))
    results, stored = tourney.load(path), pd.read_csv(path / "standings.csv")
    pd.testing.assert_series_equal(results.standings["mean_score"], stored["mean_score"])
    assert (
        results.replay(results.faults["game"][0])["rounds"][results.faults["round"][0]]["end"]
        == "forfeit"
    )
    assert (
        tourney.resume(path, games=12, workers=0, report=False)
        .rounds[: len(results.rounds)]
        .equals(results.rounds)
    )


def test_a_tuning_of_format_1_goes_on_with_its_stored_scores():
    trials = shutil.copytree(DATA / "format-1-tuning", Path("old")) / "trials.json"
    before = json.loads(trials.read_text())
    tourney.tune(
        "joker-saver",
        "most-points",
        trials=5,
        games=8,
        rounds=1,
        workers=0,
        out="old",
        report=False,
    )
    after = json.loads(trials.read_text())
    assert after["rules"]["on_fault"] == "pass"
    assert after["scores"].items() > before["scores"].items()


def test_a_part_with_one_more_column_is_sound(run):
    results = run("random", "most-tiles")
    rounds, file = results.rounds, next(results.path.glob("results/*"))
    table = pq.read_table(file)
    pq.write_table(table.append_column("note", pa.array(["x"] * len(table))), file)
    assert tourney.resume(results.path, workers=0, report=False).rounds.equals(rounds)
    assert "note" in pq.read_schema(file).names


def test_a_part_of_another_run_is_named_left_out_and_set_aside(run, caplog):
    own, other = (run("random", "most-tiles", games=2, seed=seed) for seed in (1, 2))
    rounds, foreign = own.rounds, next(other.path.glob("results/*"))
    shutil.copy(foreign, own.path / "results")
    assert len(tourney.load(own.path).rounds) == 0
    assert f"{foreign.name} is not from this run" in caplog.text
    assert tourney.resume(own.path, workers=0, report=False).rounds.equals(rounds)
    assert (own.path / "set-aside/results" / foreign.name).read_bytes() == foreign.read_bytes()


@pytest.mark.slow
def test_a_writer_whose_folder_is_replaced_stops(run):
    with processes.started(
        "run", "-s", "novice", "--games", 10**9, "--workers", 0, "--out", "r"
    ) as old:
        processes.wait_for(lambda: processes.parts("r"))
        Path("r").rename("gone")
        new = run("random", "most-tiles", out="r")
        assert old.process.wait(60) == 1
        assert "was deleted or replaced" in old.output
    assert (tourney.load("r").troubles, tourney.load("r").rounds.equals(new.rounds)) == ([], True)


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the stored object is Python 3.11's")
def test_an_object_of_format_2_that_holds_turns_plays_and_functions_plays_on():
    path = shutil.copytree(DATA / "format-2-object", Path("old"))
    rounds = tourney.resume(path, games=16, workers=0, report=False).rounds
    assert (len(rounds), rounds["faults"].sum()) == (32, 0)
