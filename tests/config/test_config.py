import codecs
from pathlib import Path

import pytest

import tourney
from tests.support.plugins import plugin
from tourney.config.request import request

CLEAN = """# café
strategies = ["most-tiles", "score-aware:danger=5"]
games = 10000
record_moves = false

[rules]
preset = "rummy-cube"
lay_all = "most-tiles"
"""


def resolved(content, **options):
    Path("league.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    asked = request("league.toml", options)
    manifest = asked.manifest(asked.roster())
    return manifest.config, manifest.rules, manifest.labels


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("cp1252"),
        CLEAN.upper(),
        CLEAN.replace("-", "_"),
        CLEAN.replace("-", " ").replace("_", " "),
        CLEAN.replace("_", "-"),
        *(
            CLEAN.replace("10000", count)
            for count in ('"10000"', "10_000", "1e4", '"1E4"', '" 10 000 "', "10000.0")
        ),
        CLEAN.replace("false", '"No"'),
        CLEAN.replace(
            '"score-aware:danger=5"', '{ Name = "score-aware", params = { danger = "5" } }'
        ),
    ],
)
def test_a_config_as_people_save_it_gives_the_same_run(saved):
    assert resolved(saved) == resolved(CLEAN)


def test_options_override_the_file():
    config, rules, labels = resolved(CLEAN, games="1e5", strategies=["random"], rules="classic")
    assert (config.games, labels, rules.joker_points, rules.lay_all) == (
        100_000,
        ["random"],
        30,
        "most-tiles",
    )


@pytest.mark.slow
@pytest.mark.portable
def test_paths_are_relative_to_the_config_and_may_have_spaces_accents_or_a_tilde(
    tmp_path, monkeypatch
):
    plugin("ma ligue é/près d'ici/a.py", name="near")
    plugin("home/b.py", name="home")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    config = Path("ma ligue é/league.toml")
    config.write_text(
        'strategies = ["près d\'ici\\\\a.py", "~/b.py"]\nout = "résultats"\ngames = 2\nworkers = 0'
    )
    results = tourney.run(config, report=False, progress=False)
    assert (results.manifest.labels, results.path) == (
        ["near", "home"],
        tmp_path / "ma ligue é/résultats",
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("gmaes = 5", 'league.toml: no key "gmaes". Did you mean "games"?'),
        (
            'strategies = ["random", "most-tile"]',
            'league.toml: strategies[1]: no strategy "most-tile". Did you mean "most-tiles"?',
        ),
        ('strategies = ["score-aware:dangr=1"]', 'no parameter "dangr". Did you mean "danger"?'),
        (
            'strategies = ["score-aware:danger=x"]',
            'score-aware: danger: "x" must be a valid integer',
        ),
        ("strategies = []", "no strategies are entered"),
        ("strategies = [5]", "strategies[0]: 5 is not a strategy"),
        ("games = 0", "league.toml: games: 0 must be at least 1"),
        ("games = 1e13", "must be at most 1000000000000"),
        ("games = 2.5", "games: 2.5 must be a valid integer"),
        ('games = "10,000"', "could be read in two ways"),
        ("games = 10.000", "could be read in two ways"),
        ("games = true", "must be a number"),
        ("games = 10,000", "without commas"),
        ("games = 5\nGames = 6", "games is given twice"),
        ("players = 5", "players: 5 must be at most 4"),
        ("rounds = 1001", "at most 1000"),
        ('rules = "clasic"', 'rules: no preset "clasic". Did you mean "classic"?'),
        (
            '[rules]\nlay_all = "nothin-left"',
            'rules: lay_all: no choice "nothin-left". Did you mean "nothing-left"?',
        ),
        ("[rules]\ngames = 5", "games belongs above [rules]"),
        (
            'strategies = ["random", "novice"]\nchallenger = "novic"',
            'challenger: no entrant "novic". Did you mean "novice"?',
        ),
        (f"strategies = {['random'] * 201}", "at most 200 entrants"),
        (f"x = {'[' * 5000}", "nested at most 8"),
        ("a." * 50_000 + "b = 1", "nested at most 8"),
        ("#" * 1_000_001, "at most 1,000,000 bytes"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_gets_one_clear_message_and_nothing_is_written(cli, line, message):
    Path("league.toml").write_text(line)
    done = cli("run", "league.toml")
    assert (done.exit_code, done.stdout, done.stderr.count("\n"), Path("reports").exists()) == (
        2,
        "",
        1,
        False,
    )
    assert message in done.stderr


@pytest.mark.parametrize("name", ["default", "duel", "classic"])
def test_the_bundled_configs_play(name):
    assert tourney.run(name, games=4, workers=0, report=False, progress=False).finished


def test_text_in_a_config_is_never_changed():
    text = '"R5 R6" = TRUE\nNote = """\nTwo Words = TRUE\xa0\n"""'
    Path("a.toml").write_text(f"[[strategies]]\nname = 'x'\n[strategies.book]\n{text}")
    book = request("a.toml", {}).config.strategies[0]["book"]
    assert book == {"R5 R6": True, "Note": "Two Words = TRUE\xa0\n"}
