"""Writing a new strategy to start from."""

import keyword
import re
from pathlib import Path

from tourney.entrants.bot_file import BOT_FILE
from tourney.entrants.catalogue import Catalogue
from tourney.entrants.entrant import BUNDLED
from tourney.entrants.file_trees import bundled_folder
from tourney.errors import InputError, at
from tourney.messages import quoted
from tourney.spelling import fold, spelt_as

_TEMPLATE = '''from pydantic import Field

from tourney import Play, Strategy, Tile, Turn


class {kind}(Strategy):
    """Sheds as many points as it can."""

    name = "{name}"
    # A typed field is a parameter: -s {name}:joker=5. `tourney tune` searches its range.
    joker: float = Field(50, ge=-20, le=100)

    def play(self, turn: Turn) -> Play | None:
        # This is called whenever something can be laid. None lays nothing.
        # See also turn.rack, turn.melds, turn.opponents, turn.unseen, turn.scores and turn.plays().
        # turn.rng, random and np.random are seeded for each game, so that games repeat.
        def weight(tile: Tile) -> float:
            return self.joker if tile.is_joker else tile.points

        # The legal play of greatest total weight. A negative weight holds a tile back.
        return turn.best_play(weight)
'''


# For each language but Python, its file and the rest of its bot.toml.
_PROGRAMS = {
    "javascript": ("bot.js", 'command = ["node", "bot.js"]'),
    "c": ("bot.c", 'command = ["./bot"]\nbuild = ["cc", "-O2", "-o", "bot", "bot.c"]'),
}


def _files(language: str, kind: str, name: str, module: str) -> dict[Path, str]:
    """The one to edit is first."""
    if language == "python":
        return {Path("strategies", f"{module}.py"): _TEMPLATE.format(kind=kind, name=name)}
    file, commands = _PROGRAMS[language]
    return {
        Path("strategies", module, file): Path(__file__)
        .with_name("starters")
        .joinpath(file)
        .read_text(),
        Path(
            "strategies", module, BOT_FILE
        ): f'name = "{name}"\ndescription = "Sheds as many points as it can."\n{commands}\n',
    }


def new_strategy(given: str, language: str = "python") -> tuple[str, Path]:
    """Writes a strategy into ./strategies, and returns its name and file."""
    with at("language"):
        language = spelt_as(
            {"js": "javascript"}.get(fold(language), language), ["python", *_PROGRAMS], "choice"
        )
    name = fold(given.removesuffix(".py"))
    module = name.replace("-", "_")
    if not (module.isidentifier() and name[0].isalpha() and len(name) <= 60) or module.startswith(
        ("test_", "conftest")
    ):
        raise InputError(
            f"{quoted(given)} will not do as a name. Use letters, digits and hyphens, as in "
            "my-idea, and do not start with test."
        )
    kind = "".join(word.capitalize() for word in re.split("_+", module))
    if keyword.iskeyword(kind) or kind in ("Field", "Play", "Strategy", "Tile", "Turn"):
        kind = f"My{kind}"
    files = _files(language, kind, name, module)
    path = next(iter(files))
    taken = None if path.exists() else Catalogue().named.get(name)
    if taken and (
        taken.origin != BUNDLED or Path("strategies").resolve() == bundled_folder("strategies")
    ):
        raise InputError(
            f"there is already a strategy called {quoted(name)} ({taken.origin}). Choose another "
            "name."
        )
    try:
        path.parent.mkdir(parents=True, exist_ok=language == "python")
        for file, content in files.items():
            with file.open("x", encoding="utf-8") as opened:
                opened.write(content)
    except FileExistsError as error:
        raise InputError(f"{error.filename} already exists, and is left as it is.") from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return name, path
