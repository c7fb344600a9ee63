"""A seal has what the strategy used on trial, and no secret."""

import json
import os
import shutil
from pathlib import Path

import pytest

import tourney
from tests.support.exports import export, moodle, notebook
from tests.support.git import git
from tests.support.plugins import DATA, plugin
from tourney import InputError, RunError

QUIET = {"workers": 0, "report": False, "progress": False}
LEAGUE = {"panel": "novice", "max_games": 8, "rounds": 1, "final": 0, "seed": 1, **QUIET}
SECRET = "sk-0123456789-made-up"


def write(file, text="1", mode=0o644):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_text(text)
    Path(file).chmod(mode)


def files_of(results):
    return set(results.manifest.entrants[0].files)


def everything_in(folder):
    return b"".join(file.read_bytes() for file in Path(folder).rglob("*") if file.is_file())


def test_a_file_that_the_code_only_spells_is_not_sealed(run, caplog):
    write("credentials.json", SECRET)
    write("w_2.txt")
    top = "def upload():\n    open('credentials.json')\nopen(f'w_{2}.txt')"
    assert files_of(run(plugin("bot.py", top=top))) == {"bot.py", "w_2.txt"}
    assert "mine is sealed with w_2.txt." in caplog.text


def test_a_look_at_the_working_folder_seals_names_alone(run):
    write("credentials.json", SECRET)
    body = "assert 'credentials.json' in os.listdir()\nreturn turn.best_play()"
    results = run(plugin("bot.py", body), strict=True)
    assert files_of(results) == {"bot.py"}
    assert SECRET.encode() not in everything_in(results.path)


@pytest.mark.parametrize("isolation", ["process", "none"])
@pytest.mark.parametrize(
    "use",
    [
        "os.path.exists('late/w.txt')",
        "open(Path(__file__).parent.parent / 'above.txt')",
        "os.listdir('.')",
        "__import__('hel' + 'per')",
    ],
)
def test_what_is_first_looked_for_in_play_is_never_taken_as_missing(run, use, isolation):
    for file in ("p/late/w.txt", "above.txt", "p/helper.py"):
        write(file)
    os.chdir("p")
    body = f"try:\n    turn.round == 2 and {use}\nexcept BaseException:\n    pass"
    with pytest.raises(RunError, match=r"mine (needs|lists) .*not sealed .*Path parameter"):
        run(plugin("bot.py", body), rounds=3, isolation=isolation, out="../r")
    assert not Path("../r/results").exists()


def test_what_was_never_there_is_missing_in_play_too(run):
    body = "assert not (turn.round == 2 and os.path.exists('late.txt'))\nreturn turn.best_play()"
    assert run(plugin("bot.py", body), rounds=3, strict=True).finished


def test_the_trial_changes_no_file_of_the_users():
    names = ["log.txt", "w.txt", "gone.txt", "far.txt", "native.parquet", "logs/old.txt"]
    for name in names:
        write(name, "kept")
    top = f"""
        import pyarrow as pa, pyarrow.parquet as pq, shutil
        print(1, file=open('log.txt', 'a'))
        Path(__file__).with_name('w.txt').write_text('1')
        os.path.exists('gone.txt') and os.remove('gone.txt')
        Path({os.path.abspath("far.txt")!r}).write_text('1')
        assert open({os.path.abspath("far.txt")!r}).read() == '1'
        shutil.rmtree({os.path.abspath("logs")!r})
        pq.write_table(pa.table({{'a': [1]}}), 'native.parquet')
        open('logs/new.txt', 'w')
    """  # noqa: PTH100
    from tests.support.assignments import assignment_of

    assignment_of(plugin("bot.py", top=top))
    found = {str(one): one.read_text() for one in Path().rglob("*.*") if one.name != "bot.py"}
    assert found == dict.fromkeys(names, "kept")


def test_a_strategy_that_plays_otherwise_from_its_seal_is_refused(run):
    Path("a/b").mkdir(parents=True)
    body = "return turn.best_play() if Path(__file__).parent.parent.name == 'a' else None"
    os.chdir("a/b")
    with pytest.raises(InputError, match="plays otherwise from its seal"):
        run(plugin("bot.py", body))


def test_a_relative_name_beside_the_file_is_found_unless_that_is_ambiguous(run):
    write("bots/w.txt")
    write("here.txt")
    assert files_of(run(plugin("bots/a.py", top="open('w.txt')"))) == {"a.py", "w.txt"}
    with pytest.raises(InputError, match="no one working folder"):
        run(plugin("bots/a.py", top="open('here.txt'), open('w.txt')"))


def test_a_file_beside_that_of_a_parameter_is_sealed_too(run):
    write("models/a.pt")
    write("models/a.json", "-1")
    body = "return turn.best_play(lambda tile: int(self.file.with_suffix('.json').read_text()))"
    results = run(plugin("bots/net.py", body, fields="file: Path") + ":file=models/a.pt")
    assert (results.rounds["faults"].sum(), results.rounds["opened"].sum()) == (0, 0)


def test_more_files_around_it_make_no_new_version():
    write("models/1.txt")
    file = plugin("bots/a.py", top="open(max(__import__('glob').glob('models/*.txt')))")
    tourney.league("l", strategies=file, **LEAGUE)
    write("notes.txt")
    assert len(tourney.league("l", strategies=file, **LEAGUE).standings) == 1
    write("models/2.txt", "2")
    assert len(tourney.league("l", strategies=file, **LEAGUE).standings) == 2


@pytest.mark.usefixtures("with_a_sandbox")
@pytest.mark.slow
def test_a_students_file_above_the_strategy_is_found():
    body = "return turn.best_play() if TRAINED else None"
    code = Path(plugin("a.py", body, top="TRAINED = os.path.exists('../w.txt')")).read_text()
    work = export(moodle({"Ana": {"src/bot.py": code, "w.txt": "1"}}))
    assert tourney.league("l", submissions=work, **LEAGUE).standings["rating"][0] > -50


def lays(results):
    return results.rounds["opened"].any() and not results.rounds["faults"].any()


@pytest.mark.parametrize(
    "path",
    [
        "Path('best.txt').resolve().parent / 'w.txt'",
        "Path(max(glob.glob('runs/*'), key=os.path.getmtime), 'w.txt')",
        "Path(sys.path[0], 'runs/b/w.txt')",
        "Path(subprocess.getoutput('git rev-parse --show-toplevel'), 'runs/b/w.txt')",
    ],
)
def test_roundabout_ways_lead_to_the_same_file(run, path):
    for number, name in enumerate("acb"):
        write(f"runs/{name}/w.txt", "1" if name == "b" else "0")
        write(f"runs/{name}/model.txt")
        os.utime(f"runs/{name}", (number, number))
    Path("best.txt").symlink_to("runs/b/model.txt")
    git("init", "-q")
    top = f"import glob, subprocess\nFILE = {path}\nON = FILE.exists() and int(FILE.read_text())"
    assert lays(run(plugin("a.py", "return turn.best_play() if ON else None", top=top), games=2))


def test_another_newest_checkpoint_is_a_new_version():
    for name in "ab":
        write(f"saved/{name}.txt", name)
    file = plugin("a.py", top="open(max(Path('saved').iterdir(), key=os.path.getmtime))")
    for versions, time in enumerate((1, 2 * 10**9), 1):
        os.utime("saved/a.txt", (time, time))
        assert len(tourney.league("l", strategies=file, **LEAGUE).standings) == versions


class TestSecrets:
    @pytest.mark.parametrize(
        ("name", "text"),
        [
            ("token.txt", SECRET),
            ("config.json", f'{{"key": "{SECRET}"}}'),
            ("settings.py", f"os.environ['API_KEY'] = '{SECRET}'"),
        ],
    )
    def test_a_plain_file_with_one_is_private_too(self, run, name, text):
        write(f"kit/{name}", text if name[-1] != "y" else f"import os\n{text}")
        plugin("kit/bot.py", top=f"print(open({name!r}).read())")
        assert SECRET.encode() not in everything_in(run("kit").path)

    def test_a_strategys_own_file_with_one_is_refused(self, run):
        write("a.ipynb", notebook(f"%env WANDB_API_KEY={SECRET}", Path(plugin("a.py")).read_text()))
        with pytest.raises(InputError, match=r"a.ipynb holds the value of .*KEY"):
            run("a.ipynb")

    @pytest.mark.parametrize(("name", "mode"), [(".env", 0o644), ("key.txt", 0o600)])
    @pytest.mark.parametrize("spec", ["kit/bot.py", "kit"])
    def test_a_private_file_is_read_where_it_lies(self, run, name, mode, spec, caplog):
        write(f"kit/{name}", f"API_KEY={SECRET}", mode)
        top = f"TEXT = Path(__file__).with_name({name!r}).read_text()\nprint(TEXT)"
        plugin("kit/bot.py", "assert turn.number > 1, TEXT\nreturn turn.best_play()", top=top)
        run(spec, "random", out="r", report=True)
        assert f"read where they lie: kit/{name}" in caplog.text
        assert SECRET.encode() not in everything_in("r")
        assert "[secret]" in Path("r/logs/mine.log").read_text()
        assert "[secret]" in tourney.load("r").faults["error"][0]
        Path("kit", name).unlink()
        with pytest.raises(RunError, match=rf"needs .*{name}, a private"):
            tourney.resume("r", games=40, **QUIET)

    def test_one_that_a_parameter_names_is_stored_and_stays_private(self, run):
        write(".w", "1", 0o600)
        results = run(plugin("a.py", fields="file: Path") + ":file=.w")
        (stored,) = results.path.glob("plugins/*/.w")
        assert stored.stat().st_mode & 0o777 == 0o600

    def test_an_object_or_a_parameter_with_one_is_refused(self, run, monkeypatch):
        monkeypatch.setenv("SERVICE_TOKEN", SECRET)
        header = f"Bearer {os.environ['SERVICE_TOKEN']}"

        class Mine(tourney.Strategy):
            def play(self, turn):
                return header and turn.best_play()

        file = plugin("a.py", fields="text: str = ''\nsort_key: str = ''\napi_key: str = ''")
        for given in (Mine(), f"{file}:text={SECRET}", f"{file}:api_key=0123456789abcdefgh"):
            with pytest.raises(InputError, match=r"value of (SERVICE_TOKEN|api_key).*os.environ"):
                run(given)
        assert not Path("reports").exists()
        assert run(f"{file}:sort_key=points").finished

    def test_one_that_is_read_in_play_is_masked(self, run, monkeypatch):
        monkeypatch.setenv("SERVICE_TOKEN", SECRET)
        body = "print(token := os.environ['SERVICE_TOKEN'])\nturn.note(a=token)\n"
        body += "assert turn.number > 1, token\nreturn turn.best_play()"
        results = run(plugin("a.py", body), "random")
        texts = [results.faults.to_csv(), results.notes.to_csv()]
        texts.append((results.path / "logs/mine.log").read_text())
        assert all("[secret]" in text and SECRET not in text for text in texts)

    @pytest.mark.parametrize("kept", [9, len(SECRET) - 1])
    def test_one_that_is_cut_short_is_masked(self, run, kept):
        write("kit/.env", f"API_KEY={SECRET}")
        top = "KEY = Path(__file__).with_name('.env').read_text().partition('=')[2]"
        body = f"turn.note(a='x' * {199 - kept} + KEY + 'xx')\n"
        body += f"if turn.round: return 'x' * {77 - kept} + KEY + 'xxxx'\n"
        body += f"print(KEY[:{kept}])\nprint(KEY[-{kept}:])\nreturn turn.best_play()"
        results = run(plugin("kit/bot.py", body, top=top), "random", rounds=2)
        texts = [results.faults.to_csv(), results.notes.to_csv()]
        texts.append((results.path / "logs/mine.log").read_text())
        for text in texts:
            assert "[secret]" in text
            assert SECRET[:8] not in text
            assert SECRET[-8:] not in text


class TestOddities:
    def test_other_checkpoints_do_not_count_towards_the_limit(self, run):
        plugin("kit/net.py", fields="file: Path")
        for number in range(60):
            with Path(f"kit/{number}.pt").open("wb") as file:
                file.truncate(45 * 10**6 if number else 1)
        assert files_of(run("kit:file=kit/0.pt", games=2)) == {"net.py", "0.pt"}

    def test_a_parameter_may_be_called_keys(self, run):
        assert run(plugin("a.py", fields="keys: int = 1") + ":keys=2", strict=True).finished

    def test_a_file_may_be_called_unfinished(self, run):
        write("w.unfinished")
        path = run(plugin("a.py", top="open('w.unfinished')")).path
        assert tourney.verify(path, progress=False).agrees

    def test_a_grid_varies_texts_with_commas(self):
        file = plugin("a.py", "return turn.best_play()", fields="keep: str = ''", name="a")
        found = tourney.grid("g", strategies=file, vary='a.keep="r1,r2","b1,b2"', games=2, **QUIET)
        assert found.record.vary == {"a.keep": ["r1,r2", "b1,b2"]}

    def test_a_programs_number_stays_one(self):
        from tourney.entrants.bot_file import read_bot_file

        assert read_bot_file(b'command = ["a"]\n[params]\nrate = 1.000').params == {"rate": 1.0}

    @pytest.mark.parametrize("name", ["a.py", "bot.toml", "a.ipynb", "*.py"])
    def test_huge_code_is_refused(self, run, name):
        with Path(name.replace("*", "a")).open("wb") as file:
            file.truncate(3 * 10**9)
        with pytest.raises(InputError, match=r"3,000,000,000 bytes, and code may have 50 MB"):
            run(name)


class TestFormat4:
    NET = "bots/net.py:file=saved/a.txt"

    @pytest.fixture(autouse=True)
    def _originals(self):
        shutil.copytree(DATA / "format-4-sources", ".", dirs_exist_ok=True)

    def old(self, kind):
        return shutil.copytree(DATA / f"format-4{kind}", Path("old"))

    @pytest.mark.parametrize("kind", ["", "-comparison"])
    def test_a_run_goes_on_without_the_originals(self, kind):
        before = tourney.load(self.old(kind)).rounds
        Path("sign.txt").unlink()
        after = tourney.resume("old", games=48, **QUIET).rounds
        assert after[: len(before)].equals(before)
        assert after["faults"].sum() == 0
        assert kind or len(after) > len(before)  # The comparison has its verdict already.
        assert json.loads(Path("old/run.json").read_text())["format_version"] == 5

    def test_unchanged_members_keep_their_games(self):
        before = tourney.load(self.old("-league")).standings.drop(columns="calls")
        again = {"strategies": ["bot.py", self.NET, "hw.ipynb"], **QUIET}
        for _ in range(2):  # Its calls grow by the matches against the leader.
            assert tourney.league("old", **again).standings[before.columns].equals(before)

    @pytest.mark.parametrize("change", ["data", "notebook"])
    def test_a_changed_one_is_a_new_version(self, change):
        self.old("-league")
        cells = [one["source"] for one in json.loads(Path("hw.ipynb").read_text())["cells"]]
        write(
            *(
                ("sign.txt", "2")
                if change == "data"
                else ("hw.ipynb", notebook(*cells, "KEEP += ['r1', 'r9', 'b5', 'k7', 'o11']"))
            )
        )
        found = tourney.league("old", strategies=["bot.py", "hw.ipynb"], **QUIET)
        assert len(found.standings) == 4

    @pytest.mark.usefixtures("with_a_sandbox")
    @pytest.mark.slow
    def test_a_class_takes_its_export_again(self):
        from tests.support.exports import CLASS

        before = tourney.load(self.old("-class")).standings
        work = export(moodle({name: CLASS[name] for name in ("Ana", "Bo", "Di", "Flo")}))
        assert tourney.league("old", submissions=work, **QUIET).standings.equals(before)

    def test_a_grid_goes_on(self):
        again = {"strategies": [f"{self.NET},label=net", "hw.ipynb"], "games": 8, **QUIET}
        found = tourney.grid(self.old("-grid"), vary="net.file=saved/a.txt,saved/b.txt", **again)
        assert set(found.standings["games"]) == {8}

    @pytest.mark.slow
    def test_a_tuning_and_an_exploit_go_on(self):
        same = {"rounds": 1, "seed": 1, "final_games": 16, "out": "old", **QUIET}
        before = tourney.load(self.old("-tuning")).trials
        after = tourney.tune("bot.py", "novice", ranges="joker=1:50", trials=4, games=16, **same)
        assert after.trials[:3] == before
        shutil.rmtree("old")
        self.old("-exploit")
        assert tourney.exploit("bot.py", games=128, **same).learned_games == 128
