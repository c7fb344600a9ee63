"""A class's work, as course sites export it."""

import io
import json
import zipfile
from pathlib import Path

BOT = "from tourney import Strategy\nclass Bot(Strategy):\n    def play(self, turn):\n        {}\n"
POINTS = BOT.format("return turn.best_play(lambda tile: tile.points)")
HELPED = "import weights\n" + BOT.format("return turn.best_play(weights.weight)")
WEIGHTS = "def weight(tile):\n    return tile.points\n"
IDLE_PROGRAM = {
    "bot.toml": 'command = ["./bot.py"]\r\n',
    "bot.py": "#!/usr/bin/env python3\r\nimport json, sys\r\nfor line in sys.stdin:\r\n"
    "    if json.loads(line)['type'] == 'turn':\r\n        print('{\"lay\": []}', flush=True)\r\n",
}


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in files.items():
            writer.writestr(name, content)
    return archive.getvalue()


def notebook(*sources):
    empty = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [empty | {"source": source} for source in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


# The first four play alike.
CLASS = {
    "Ana": {"My Bot.py": POINTS.replace("\n", "\r\n"), "test_bot.py": "raise SystemExit"},
    "Bo": {"bot.py": HELPED, "weights.py": WEIGHTS},
    "Cy": {
        "a.zip": zipped({"v2/bot.py": HELPED, "v2/weights.py": WEIGHTS, "__MACOSX/._a.py": "\0"})
    },
    "Di": {"a.ipynb": notebook("%pip install x", POINTS, "import tourney\ntourney.run()\n1 / 0")},
    "Ed": {"a.zip": zipped(IDLE_PROGRAM)},
    "Flo": {"essay.pdf": "%PDF"},
}


def moodle(work, first=4700):
    pairs = work.items() if isinstance(work, dict) else work
    return {
        f"{student}_{number}_assignsubmission_file_/{name}": content
        for number, (student, files) in enumerate(pairs, first)
        for name, content in files.items()
    }


def canvas(work):
    return {
        f"{student}_{'LATE_' * (number % 2)}{number}_{99 * number + place}_{name}".replace(
            "weights.", "weights-1."
        ): content
        for number, (student, files) in enumerate(work.items(), 4700)
        for place, (name, content) in enumerate(files.items())
    }


def classroom(work):
    return {
        f"rummy-submissions/rummy-{student}/{name}": content
        for student, files in work.items()
        for name, content in (files | {".git/hooks/bot.py": "1 / 0"}).items()
    }


def export(files, path="class.zip"):
    """Writes a zip, or else a folder."""
    if path.endswith(".zip"):
        Path(path).write_bytes(zipped(files))
    else:
        zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(path)
    return path
