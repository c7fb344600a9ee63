import shutil
from contextlib import chdir
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import tourney
from tests.support.git import commit, git
from tests.support.plugins import plugin

GOOD = "return turn.best_play()"
BAD = "return None"
GATE = ["--fail-if", "worse,undecided", "--margin", 10, "--rounds", 1, "--workers", 0]


def in_a_file(good, remark=""):
    plugin("mine.py", GOOD if good else BAD, top=f"# {remark}")
    return "mine.py"


def in_a_folder(good, remark=""):
    plugin("bots/mine/bot.py", f"{GOOD} if helper.KEEN else None", top="import helper")
    Path("bots/mine/helper.py").write_text(f"KEEN = {good}  # {remark}\n")
    return "bots/mine"


def in_c(good, remark=""):
    from tourney.tools.new import new_strategy

    source = Path("strategies/mine/bot.c")
    if not source.exists():
        new_strategy("mine", "c")
    idle = "#include <stdio.h>\n#include <string.h>\nint main(void) { static char l[1 << 16];"
    idle += ' while (fgets(l, sizeof l, stdin)) if (strstr(l, "\\"turn\\""))'
    idle += ' { puts("{\\"lay\\": []}"); fflush(stdout); } }'
    source.write_text((source.read_text() if good else idle) + f"// {remark}\n")
    return "strategies/mine/bot.toml"


@pytest.mark.slow
@pytest.mark.parametrize(
    "write",
    [
        pytest.param(in_a_file, marks=pytest.mark.thorough),
        in_a_folder,
        pytest.param(in_c, marks=pytest.mark.thorough),
    ],
)
@pytest.mark.usefixtures("blank_plots")
def test_a_gate_passes_a_harmless_edit_and_stops_a_bad_one(cli, write):
    path = write(True)
    commit()
    write(True, "A remark")
    done = cli("compare", path, f"{path}@HEAD", *GATE, "--markdown", "summary.md")
    assert done.exit_code == 0, done.output
    write(False)
    index = Path(".git/index").read_bytes()
    done = cli("compare", path, f"{path}@HEAD", *GATE, "--markdown", "summary.md")
    assert done.exit_code == 3, done.output
    assert Path(".git/index").read_bytes() == index
    assert git("diff", "--name-only")
    written = Path("summary.md").read_text()
    assert written.count("### ") == 2
    assert "@HEAD` |" in written


def test_a_revision_plays_as_it_did_and_is_recorded_by_its_commit(run):
    plugin("mine.py", GOOD, name="mine", fields="depth: int = 1")
    first = commit()
    then = run("mine.py", "random").rounds["score"]
    git("tag", "release/v1.2")
    plugin("mine.py", BAD, name="mine")
    commit()
    Path("mine.py").unlink()
    found = run("mine.py@release/v1.2:depth=2", "random")
    assert found.rounds["score"].equals(then)
    assert found.manifest.labels[0] == "mine@release/v1.2:depth=2"
    assert first in (found.path / "run.json").read_text()
    assert f"mine.py@{first[:12]}::" in found.manifest.entrants[0].spec
    assert run(found.manifest.entrants[0].spec).manifest.labels == found.manifest.labels[:1]


def test_a_name_a_plugin_folder_and_a_link_have_revisions_too(run):
    plugin("strategies/idea.py", GOOD, name="idea")
    in_a_folder(True)
    Path("bots/mine/helper.py").rename("shared.py")
    Path("bots/mine/helper.py").symlink_to("../../shared.py")
    commit()
    Path("shared.py").write_text("KEEN = False")
    found = run("idea@HEAD", "bots/mine/bot.py@HEAD", plugins=["bots/mine"], strict=True)
    assert (found.rounds.groupby("strategy", observed=True)["opened"].sum() > 0).all()


@pytest.mark.parametrize("name", ["mine.py@HEAD", "me@home/mine.py", "mine@2.py"])
def test_a_file_that_really_has_such_a_name_wins(run, name):
    in_a_file(True)
    commit()
    plugin(name, BAD, name="real")
    assert run(name).manifest.labels == ["real"]


def test_a_league_holds_commits_and_a_broken_one_is_out():
    for body in (GOOD, "return (", BAD):
        plugin("mine.py", body, name="mine")
        commit()
    specs = [f"mine.py@HEAD~{back}" for back in range(3)]
    small = {"max_games": 32, "rounds": 1, "final": 0, "workers": 0, "report": False}
    found = tourney.league("l", strategies=specs, panel=["random"], **small).standings
    assert found["strategy"].tolist() == ["mine@HEAD~2", "mine@HEAD~0", "mine@HEAD~1"]
    assert found["reason"][2].startswith("mine.py@HEAD~1 does not import")


def test_what_cannot_be_had_is_explained(cli):
    def refusal(spec):
        done = cli("compare", "random", spec)
        assert done.exit_code == 2
        return done.stderr

    in_a_file(True)
    assert "mine.py is in no git repository" in refusal("mine.py@HEAD")
    commit()
    commit()
    plugin("new.py", GOOD)
    assert 'has no revision "v9"' in refusal("mine.py@v9")
    assert 'has no revision "--all"' in refusal("mine.py@--all")
    assert 'new.py is not in revision "HEAD"' in refusal("new.py@HEAD")
    git("clone", "-q", "--depth", 1, Path.cwd().as_uri(), "shallow")
    assert "shallow clone" in refusal("shallow/mine.py@HEAD~1")
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", "--filter=blob:none", "--no-checkout", Path.cwd().as_uri(), "partial")
    assert "nothing is fetched" in refusal("partial/mine.py@HEAD")


def test_a_misspelt_verdict_or_an_unusable_file_is_refused_before_play(cli):
    assert '"worse"' in cli("compare", "random", "novice", "--fail-if", "wrose").stderr
    assert "cannot write" in cli("compare", "random", "novice", "--markdown", ".").stderr
    assert not Path("reports").exists()


def test_labels_stay_text_in_markdown():
    from markdown_it import MarkdownIt

    label = "<b>a|b</b> `*x*` @all"
    options = {"games": 4, "workers": 0, "report": False, "markdown": "m.md"}
    found = tourney.compare(f"random:label={label}", "novice", fail_if="undecided", **options)
    page = MarkdownIt().enable("table").render(Path("m.md").read_text())
    assert not found.passed
    assert "><code>&lt;b&gt;a|b&lt;/b&gt; `*x*` @all</code></td>" in page
    assert "<b>" not in page


SIGNED = "return turn.best_play(lambda tile: SIGN)"
READS = "SIGN = int(open({!r}).read()) if os.path.exists({!r}) else -1"


def opens(run, spec):
    return run(spec, games=2, strict=True).rounds["opened"].any()


def test_what_git_ignores_comes_from_the_disk_and_the_verdict_says_so():
    Path(".gitignore").write_text("*.txt\nreports\n")
    Path("models").mkdir()
    Path("models/w.txt").write_text("1")
    plugin("mine.py", SIGNED, top=READS.format(*["models/w.txt"] * 2))
    commit()
    options = {"margin": 10, "rounds": 1, "workers": 0, "report": False, "markdown": "m.md"}
    found = tourney.compare("mine.py", "mine.py@HEAD", **options)
    assert found.verdict == "equivalent"
    assert all("Git ignores models/w.txt" in one for one in (repr(found), Path("m.md").read_text()))


def test_a_changed_file_that_is_opened_by_its_absolute_path_is_refused(run):
    Path("w.txt").write_text("1")
    plugin("mine.py", SIGNED, top=READS.format(*[str(Path("w.txt").absolute())] * 2))
    commit()
    assert opens(run, "mine.py@HEAD")
    Path("w.txt").write_text("2")
    with pytest.raises(tourney.InputError, match="opened by its absolute path"):
        run("mine.py@HEAD")


@pytest.mark.parametrize("attributes_stay", [True, False])
def test_a_revision_goes_through_its_filters(run, attributes_stay):
    git("init", "-q")
    git("config", "filter.flip.clean", "tr 1 7")
    git("config", "filter.flip.smudge", "tr 7 1")
    Path(".gitattributes").write_text("w.txt filter=flip\n")
    Path("w.txt").write_text("1")
    plugin("mine.py", "assert open('w.txt').read() == '1'\nreturn turn.best_play()")
    commit()
    Path("w.txt").write_text("2")
    if not attributes_stay:
        Path(".gitattributes").write_text("")
    assert opens(run, "mine.py@HEAD")


def test_a_revision_has_its_submodules_as_they_were(run):
    Path("lib").mkdir()
    with chdir("lib"):
        Path("w.txt").write_text("1")
        commit()
    plugin("mine.py", SIGNED, top=READS.format(*["lib/w.txt"] * 2))
    commit()
    with chdir("lib"):
        Path("w.txt").write_text("-1")
        commit()
    assert (opens(run, "mine.py@HEAD"), opens(run, "mine.py")) == (True, False)
    shutil.rmtree("lib")
    with pytest.raises(tourney.InputError, match="git submodule update"):
        run("mine.py@HEAD")


@pytest.mark.parametrize("known_by", ["its address", "its name"])
def test_a_copy_that_pip_made_of_the_repository_is_refused(run, monkeypatch, known_by):
    site = Path("venv/site-packages").absolute()
    (info := site / "my_bots-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-bots\nVersion: 1\n")
    (info / "top_level.txt").write_text("my_bots\n")
    (site / "my_bots.py").write_text("SIGN = 1")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr("tourney.entrants.candidates._packages", packages_distributions)
    Path("project").mkdir()
    monkeypatch.chdir("project")
    if known_by == "its name":
        Path("pyproject.toml").write_text('[project]\nname = "my_bots"\n')
    else:
        (info / "direct_url.json").write_text(f'{{"url": "{Path.cwd().as_uri()}"}}')
    plugin("mine.py", SIGNED, top="from my_bots import SIGN")
    commit()
    assert opens(run, "mine.py")
    with pytest.raises(tourney.InputError, match=r"my-bots was installed from this .*install -e"):
        run("mine.py@HEAD")
