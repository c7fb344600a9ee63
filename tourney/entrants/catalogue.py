"""The strategies that a name can stand for: bundled, installed, in ./strategies and --plugins."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from importlib.metadata import entry_points
from pathlib import Path

from tourney.children.limits import Limits
from tourney.engine.strategy import Strategy
from tourney.entrants.bot_file import BOT_FILE
from tourney.entrants.candidates import Candidate, are_same, clash
from tourney.entrants.code import Code
from tourney.entrants.entrant import BUNDLED, Entrant
from tourney.entrants.file_trees import bundled_folder
from tourney.entrants.files import digest_of
from tourney.entrants.finding import NOT_SEARCHED, Finder
from tourney.entrants.inspection import TooSlow
from tourney.errors import InputError
from tourney.messages import nearby, notify, quoted
from tourney.spelling import fold, nearest, spelt_as

GROUP = "tourney.strategies"
LEARNER = ("installed", "tourney.jobs.exploit.explorer", "Explorer")
GLANCE_SECONDS = 5.0  # For importing a file that may not be entered at all.

Search = Callable[[Finder], list[Candidate]]


def strategy_files(folder: Path) -> list[Path]:
    """Its Python files, and the bot.toml of it and of each folder in it."""
    if (folder / BOT_FILE).is_file():
        return [folder / BOT_FILE]
    files = [path for path in folder.glob("*.py") if not path.name.startswith(NOT_SEARCHED)]
    return sorted(files, key=str) + sorted(folder.glob(f"*/{BOT_FILE}"))


@cache
def bundled_candidates() -> dict[str, Candidate]:
    """Each is a file, or a folder with a file of its own name."""
    home = bundled_folder("strategies")
    folders: dict[Path, Path | None] = dict.fromkeys(strategy_files(home))
    folders |= {path: path.parent for path in home.glob("*/*.py") if path.stem == path.parent.name}
    finder = Finder(Limits("sandbox"))  # So that no file of the user's is taken for theirs.
    every = (finder.in_file(path, folders[path], BUNDLED) for path in sorted(folders))
    return {found.name: found for one_file in every for found in one_file}


def is_ours(entrant: Entrant) -> bool:
    """Whether its code is this release's own, and so may run in our processes.

    A folder's word counts for nothing here. Its files are held to their hashes as they are read.
    """
    source = entrant.source
    if entrant.origin != BUNDLED or source.kind != "file":
        what = (source.kind, source.module, source.attribute)
        return entrant.origin == BUNDLED and what == LEARNER
    own = bundled_candidates().get(entrant.name)
    if not own or (own.source.file, own.source.attribute) != (source.file, source.attribute):
        return False
    files = own.plugin.files
    code = {name: one.sha256 for name, one in entrant.files.items() if not name.endswith(".npz")}
    if not source.files:
        return not code and source.sha256 == digest_of(files)
    return code == {name: one.sha256 for name, one in files.items() if not name.endswith(".npz")}


@cache
def bundled(name: str) -> type[Strategy]:
    """The class of a bundled strategy, to build on or to use as a policy."""
    every = bundled_candidates()
    found = every[spelt_as(name, every, "bundled strategy")]
    return Code(found.source, found.plugin.root, bundled=True).kind()


class Catalogue:
    """A file that is broken or slow is only noted, unless its name is asked for."""

    def __init__(self, plugins: Sequence[Path] = (), limits: Limits = Limits()) -> None:  # noqa: B008
        for plugin in plugins:
            if not plugin.exists():
                raise InputError(f"plugins: there is no file or folder {plugin}")
            if plugin.is_file() and plugin.suffix.lower() != ".py" and plugin.name != BOT_FILE:
                raise InputError(f"plugins: {plugin} is neither a .py file nor a folder")
        self.plugins = list(plugins)
        self.limits = limits
        self.finder = Finder(limits)
        for folder in filter(Path.is_dir, plugins):
            self.finder.tree.below(folder)  # One that is too large is refused now.
        self._found: dict[object, list[Candidate]] = {}
        self._broken: dict[object, tuple[str, InputError]] = {}
        self._glanced: set[object] = set()  # Broken only for want of time.
        self._clashes: dict[str, InputError] = {}
        self._hidden: dict[str, Candidate] = {}
        self._patient: Callable[[str], bool] = lambda _: False
        self.used: set[Path] = set()
        """The files in which a SPEC has found a strategy."""

    def folder_of(self, path: Path) -> Path | None:
        """The one among the plugins that a file lies in."""
        return next((plugin for plugin in self.plugins if plugin in path.parents), None)

    def _tried(self, key: object, name: str, search: Search) -> list[Candidate]:
        patient = self._patient(fold(name)) or self.limits.import_seconds <= GLANCE_SECONDS
        if key not in self._found and (
            key not in self._broken or (patient and key in self._glanced)
        ):
            self._glanced.discard(key)
            try:
                seconds = None if patient else GLANCE_SECONDS
                self._found[key] = search(replace(self.finder, seconds=seconds))
                self._broken.pop(key, None)
            except InputError as error:
                self._broken[key] = (fold(name), error)
                if isinstance(error, TooSlow) and not patient:
                    self._glanced.add(key)
        return self._found.get(key, [])

    def _in_place(self, place: Path) -> Iterator[Candidate]:
        for path in strategy_files(place) if place.is_dir() else [place]:
            name = path.parent.name if path.name == BOT_FILE else path.stem
            search = partial(Finder.in_file, path=path, folder=self.folder_of(path))
            yield from self._tried(path, name, search)

    @cached_property
    def named(self) -> dict[str, Candidate]:
        """By folded name. Users' files hide installed strategies, which hide bundled ones."""
        local = Path("strategies").resolve()
        installed = [
            found
            for point in entry_points(group=GROUP)
            for found in self._tried(
                point.value, point.name, partial(Finder.in_entry_point, point=point)
            )
        ]
        is_own = local != bundled_folder("strategies") and local.is_dir()
        places = dict.fromkeys([local, *self.plugins] if is_own else self.plugins)
        own = [found for place in places for found in self._in_place(place)]
        named: dict[str, Candidate] = {}
        for layer in (list(bundled_candidates().values()), installed, own):
            seen: dict[str, Candidate] = {}
            for found in layer:
                key = fold(found.name)
                if not are_same(seen.setdefault(key, found), found):
                    self._clashes[key] = clash(seen[key], found)
                if key in named and not are_same(named[key], found):
                    self._hidden[key] = named[key]
            named |= seen
        return named

    def barren(self) -> list[str]:
        """A sentence for each of the plugins in which no strategy is found."""
        sentences = []
        for plugin in self.plugins:
            used = any(path.is_relative_to(plugin) for path in self.used)
            if not (used or any(self._in_place(plugin))):
                deeper = next(iter(sorted(plugin.glob("*/*.py"))), None)
                pattern = deeper and nearby(plugin) / "*" / deeper.name
                hint = f" For the folders in it, give a pattern: -s '{pattern}'" if pattern else ""
                sentences.append(f"no strategy is found in {nearby(plugin)}.{hint}")
        return sentences

    def report_oddities(self, barren: bool = True) -> None:
        """Tells of broken files and hidden strategies, once it is clear that they stop nothing."""
        for sentence in self.barren() if barren else ():
            notify(f"plugins: {sentence}")
        for key, (_, error) in self._broken.items():
            # A file that is entered gets its full time, so the advice on that is of no use here.
            glanced = key in self._glanced
            notify(f"Skipped: {error.fact if isinstance(error, TooSlow) and glanced else error}")
        for error in self._clashes.values():
            notify(f"Skipped: {error}")
        for name, hidden in self._hidden.items():
            notify(
                f"{quoted(hidden.name)} from {self.named[name].origin} hides the {hidden.origin} "
                "one."
            )

    def by_name(self, name: str) -> Candidate:
        key = fold(name)
        self._patient = lambda stem: stem == key
        if key not in self.named or any(stem == key for stem, _ in self._broken.values()):
            # A file that was only slow to import gets its full time, if it may be the one.
            if key not in self.named and all(stem != key for stem, _ in self._broken.values()):
                self._patient = lambda _: True
            del self.named
        found = self.named.get(key)
        for stem, error in self._broken.values():
            if stem == key and (found is None or found.origin == BUNDLED):
                raise error
        if found is None:
            hint = nearest(name, (found.name for found in self.named.values()))
            broken = "".join(
                f"\nIt may be in a broken file: {error}" for _, error in self._broken.values()
            )
            raise InputError(
                f"no strategy {quoted(name)}. {hint} `tourney strategies` lists them.{broken}"
            )
        if key in self._clashes:
            raise self._clashes[key]
        return found
