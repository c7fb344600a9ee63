"""Writing real plugin files."""

import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
RANDOM = "return turn.best_play(lambda tile: 1 + turn.rng.random())"


def plugin(file, body=RANDOM, *, name="mine", top="", fields="", method="play(self, turn)"):
    """Writes a strategy whose play method is `body`, and returns the file's path."""
    path = Path(file)
    path.parent.mkdir(parents=True, exist_ok=True)
    parts = [
        "import os, random, signal, sys, time\nfrom pathlib import Path\nfrom tourney import "
        "Strategy",
        textwrap.dedent(top),
        f"class Mine(Strategy):\n    name = {name!r}",
        textwrap.indent(textwrap.dedent(fields), "    "),
        f"    def {method}:",
        textwrap.indent(textwrap.dedent(body), " " * 8),
    ]
    path.write_text("\n".join(parts) + "\n", encoding="utf-8")
    return str(path.resolve())


def batched(file, body, *, top="", **more):
    """The same for `play_many`."""
    top = f"import numpy as np\n{textwrap.dedent(top)}"
    return plugin(file, body, top=top, method="play_many(self, turns)", **more)


def rarely(action):
    """A play method that does `action` in a few games, always the same ones."""
    return (
        f"if turn.rng.random() < 0.002:\n{textwrap.indent(action, '    ')}\nreturn turn.best_play()"
    )
