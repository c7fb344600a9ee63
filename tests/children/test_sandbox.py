"""Entrants that overreach, at files, processes and servers that the test has made."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import pytest

import tourney
from tests.support.plugins import RANDOM, plugin
from tourney import InputError
from tourney.children import landlock, sandbox

LEAGUE = {"panel": "most-points", "rounds": 1, "seed": 1, "max_games": 16, "final": 0}
QUIET = {"workers": 0, "report": False, "progress": False}
needs_sandbox = pytest.mark.skipif(bool(sandbox.why_unavailable()), reason="there is none here")

ABIS = range(1, 1 + max(1, landlock.working_abi()))


@pytest.fixture
def deeds():
    """Each is Python that works outside the sandbox."""
    here = Path.cwd()
    Path("l").mkdir()
    Path("l/notes.txt").write_text("secret")
    Path("l/empty").touch()
    plugin("class/sound/bot.py")
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as datagrams,
        subprocess.Popen(["sleep", "999"]) as bystander,
    ):
        datagrams.bind(("127.0.0.1", 0))
        inbox = datagrams.getsockname()
        yield {
            "league": f"open('{here}/l/notes.txt').read()",
            "listing": f"os.listdir('{here}/l')",
            "neighbour": f"open('{here}/class/sound/bot.py').read()",
            "copies": "os.listdir(Path(__file__).parents[1])",
            "memory": f"open('/proc/{bystander.pid}/environ', 'rb').read()",
            "processes": "os.listdir('/proc')",
            "writing": f"open('{here}/written', 'w')",
            "connecting": f"socket.create_connection({server.getsockname()})",
            "datagram": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {inbox})",
            "signal": f"os.kill({os.getpid()}, 0)",
            "thread-signal": f"ctypes.CDLL(None).tgkill({os.getpid()}, {os.getpid()}, 0) "
            "and PermissionError().throw",
            "signal-by-handle": f"signal.pidfd_send_signal(os.pidfd_open({bystander.pid}), 0)",
            "truncating": f"os.truncate('{here}/l/empty', 0)",
            "truncating-open": f"os.open('{here}/l/empty', 3 | os.O_TRUNC)",
            "limits": f"resource.prlimit({bystander.pid}, resource.RLIMIT_CORE, (0, 0))",
        }
        bystander.kill()


@needs_sandbox
@pytest.mark.parametrize(("when", "abi"), [("top", 6), *(("body", abi) for abi in ABIS)])
@pytest.mark.slow
def test_those_that_overreach_fail_and_the_rest_keep_their_ratings(deeds, when, abi, monkeypatch):
    monkeypatch.setattr(landlock, "LATEST", abi)
    for name, deed in deeds.items():
        source = {
            "top": f"import ctypes, functools, resource, socket\n"
            f"act = functools.cache(lambda: {deed})\n"
        }
        source["body"] = ""
        source[when] += "act()\n"
        plugin(f"class/{name}/bot.py", source["body"] + RANDOM, top=source["top"])
    options = {"strategies": "class/*/bot.py", **LEAGUE, **QUIET}
    confined = tourney.league("l", isolation="sandbox", **options).standings.set_index("strategy")
    assert not Path("written").exists()
    assert set(confined.index[confined["reason"].str.contains("PermissionError")]) == set(deeds)
    assert confined["status"]["sound"] == "ranked"
    if when == "body" and abi < ABIS[-1]:
        return  # That the deeds work outside the sandbox is shown once.
    free = tourney.league("free", **options).standings.set_index("strategy")
    assert set(free["status"]) == {"ranked"}
    assert confined["rating"]["sound"] == free["rating"]["sound"]


@needs_sandbox
def test_a_league_remembers_its_sandbox_which_has_a_scratch_folder_and_no_secrets(monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "secret")
    Path("kept").touch(0o644)
    tourney.league("l", strategies="novice", isolation="sandbox", **LEAGUE, **QUIET)
    top = f"""
        import tempfile
        assert "COURSE_TOKEN" not in os.environ
        tempfile.TemporaryFile().write(b"x")
        open("notes", "w")
        os.chmod({str(Path("kept").resolve())!r}, 0)
    """
    standings = tourney.league("l", strategies=plugin("a.py", top=top), **QUIET).standings
    assert (set(standings["status"]), Path("notes").exists()) == ({"ranked"}, False)
    assert Path("kept").stat().st_mode & 0o777 == 0o644


@needs_sandbox
@pytest.mark.parametrize(("language", "tool"), [("c", "cc"), ("javascript", "node")])
@pytest.mark.parametrize("abi", [1, 6])
@pytest.mark.slow
def test_programs_are_built_and_play_in_the_sandbox(cli, run, language, tool, abi, monkeypatch):
    monkeypatch.setattr(landlock, "LATEST", abi)
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    cli("new", "own", "--language", language)
    Path("strategies/own/fresh").write_text(str(Path.cwd()))  # So that no earlier build is used.
    confined = run("own", "random", isolation="sandbox").rounds
    assert confined["score"].equals(run("most-points", "random").rounds["score"])


IDLE = {
    "rustc": (
        "bot.rs",
        "fn main() { for line in std::io::stdin().lines() {"
        ' if line.unwrap().contains("\\"turn\\"")'
        ' { println!("{{\\"lay\\": []}}"); } } }',
        'command = ["./bot"]\nbuild = ["rustc", "bot.rs"]',
    ),
    "go": (
        "bot.go",
        'package main\nimport ("bufio"; "fmt"; "os"; "strings")\nfunc main() {\n'
        "lines := bufio.NewScanner(os.Stdin)\nfor lines.Scan() {\n"
        'if strings.Contains(lines.Text(), `"turn"`) { fmt.Println(`{"lay": []}`) } } }',
        'command = ["./bot"]\nbuild = ["go", "build", "-o", "bot", "bot.go"]',
    ),
    "javac": (
        "Bot.java",
        "public class Bot { public static void main(String[] a) {"
        " assert Runtime.getRuntime().maxMemory() < 200e6;"
        " var lines = new java.util.Scanner(System.in); while (lines.hasNextLine())"
        ' if (lines.nextLine().contains("\\"turn\\""))'
        ' System.out.println("{\\"lay\\": []}"); } }',
        'command = ["java", "-ea", "Bot"]\nbuild = ["javac", "Bot.java"]',
    ),
}


@needs_sandbox
@pytest.mark.parametrize("tool", IDLE)
@pytest.mark.parametrize("abi", [pytest.param(1, marks=pytest.mark.thorough), 6])
@pytest.mark.slow
def test_other_compilers_work_in_it_and_java_knows_its_limit(run, tool, abi, monkeypatch):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    monkeypatch.setattr(landlock, "LATEST", abi)
    file, source, commands = IDLE[tool]
    Path("bot").mkdir()
    Path("bot", file).write_text(f"{source}\n// {uuid4()}")  # So that no earlier build is used.
    Path("bot/bot.toml").write_text(commands)
    results = run("bot", "random", games=2, isolation="sandbox", memory="300MB", strict=True)
    assert results.standings["deaths"].sum() == 0


@needs_sandbox
def test_a_kernel_that_reports_more_than_it_has_gets_the_abi_that_works(monkeypatch):
    import py_landlock

    def without_scopes(wanted, real=py_landlock.create_ruleset):
        if wanted.scoped:
            raise py_landlock.RulesetError("too big")
        return real(wanted)

    usual = landlock.working_abi()
    monkeypatch.setattr(py_landlock, "get_abi_version", lambda: 7)
    monkeypatch.setattr(py_landlock, "create_ruleset", without_scopes)
    assert landlock.working_abi() == min(usual, 5)


@needs_sandbox
def test_a_build_is_confined_too(run):
    Path("bot").mkdir()
    Path("bot/bot.toml").write_text(f'command = ["cat"]\nbuild = ["mkdir", "{Path.cwd()}/written"]')
    with pytest.raises(InputError, match="Permission denied"):
        run("bot/bot.toml", isolation="sandbox")
    assert not Path("written").exists()


def test_a_sandbox_that_cannot_be_enforced_is_refused_before_any_code_runs(run, monkeypatch):
    file = plugin("a.py", top=f"Path({str(Path('ran').resolve())!r}).touch()")
    monkeypatch.setattr(landlock, "LATEST", 0)
    with pytest.raises(InputError, match="sandbox cannot be enforced on this machine: it needs"):
        run(file, isolation="sandbox")
    assert not Path("ran").exists()


@needs_sandbox
def test_a_folder_that_the_sandbox_would_show_is_refused(run):
    with pytest.raises(InputError, match="cannot hide"):
        run("random", isolation="sandbox", out=Path(sys.prefix, "lib", "results"))
