"""Finding strategies: the bundled ones, installed ones, ./strategies and --plugins."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from importlib.metadata import entry_points
from pathlib import Path

from tourney.children.terms import Terms
from tourney.engine.strategy import Strategy
from tourney.errors import BrokenStrategy, InputError
from tourney.jit import PACKAGE
from tourney.messages import nearby, notify, quoted
from tourney.plugins.building import Code
from tourney.plugins.bundle import Bundle, read_bundle
from tourney.plugins.candidates import (
    Candidate,
    are_same,
    in_bot_file,
    in_entry_point,
    in_file,
    require_same,
)
from tourney.plugins.inspection import TooSlow
from tourney.plugins.places import bundled_folder, holds_code, strategy_files, user_path
from tourney.plugins.programs.bot_file import BOT_FILE
from tourney.plugins.revisions import copy_at, split_revision
from tourney.plugins.source import BUNDLED
from tourney.plugins.spec import Spec
from tourney.spelling import fold, nearest, spelt_as

GROUP = "tourney.strategies"
GLANCE_SECONDS = 5.0  # For importing a file that may not be entered at all.

Search = Callable[[float], list[Candidate]]  # Given the seconds that it may take.


class NoStrategy(BrokenStrategy):
    """A file imports, but defines no strategy."""


class Catalogue:
    """Every strategy that a name can stand for. Users' code is only ever run in a child."""

    def __init__(self, plugins: Sequence[Path] = (), terms: Terms = Terms()) -> None:  # noqa: B008
        self.terms = terms
        self.seconds = terms.import_seconds
        self.homes: set[Path] = set()
        """The plugins that are their strategies' working folders."""
        self._searched = list(plugins)
        self.plugins: dict[Path, Bundle] = {}
        for plugin in plugins:
            if not plugin.exists():
                raise InputError(f"plugins: there is no file or folder {plugin}")
            if plugin.is_file() and plugin.suffix.lower() != ".py" and plugin.name != BOT_FILE:
                raise InputError(f"plugins: {plugin} is neither a .py file nor a folder")
            self.plugins[plugin] = read_bundle(plugin)
        self._found: dict[object, list[Candidate]] = {}
        self._broken: dict[object, tuple[str, InputError]] = {}
        self._glanced: set[object] = set()  # Broken only for want of time.
        self._refused: dict[Path, BrokenStrategy] = {}
        self._clashes: dict[str, InputError] = {}
        self._hidden: dict[str, Candidate] = {}
        self._patient: Callable[[str], bool] = lambda _: False

    def _plugin_of(self, path: Path) -> Path:
        if path.name.lower() == BOT_FILE:
            return path.parent
        return next((plugin for plugin in self.plugins if path.is_relative_to(plugin)), path)

    def _in_file(self, path: Path, seconds: float) -> list[Candidate]:
        if path not in self._found:
            if path.name.lower() == BOT_FILE:
                self._found[path] = [in_bot_file(path)]
            else:
                plugin = self._plugin_of(path)
                bundle = self.plugins.get(plugin) or read_bundle(path)
                self._found[path] = in_file(
                    path, plugin, bundle, self.terms, seconds, at_home=plugin in self.homes
                )
        return self._found[path]

    def _tried(self, key: object, name: str, search: Search) -> list[Candidate]:
        patient = self._patient(fold(name))
        if key in self._broken and not (patient and key in self._glanced):
            return []
        self._glanced.discard(key)
        try:
            found = self._found.get(key) or search(
                self.seconds if patient else min(self.seconds, GLANCE_SECONDS)
            )
        except InputError as error:
            self._broken[key] = (fold(name), error)
            if isinstance(error, TooSlow) and not patient and self.seconds > GLANCE_SECONDS:
                self._glanced.add(key)
            return []
        self._broken.pop(key, None)
        self._found[key] = found
        return found

    def _in_place(self, place: Path) -> Iterator[Candidate]:
        for path in strategy_files(place) if place.is_dir() else [place] * place.exists():
            name = path.parent.name if path.name == BOT_FILE else path.stem
            yield from self._tried(path, name, partial(self._in_file, path))

    @cached_property
    def bundled(self) -> dict[str, Candidate]:
        """Each is a file, or a folder with a file of its own name."""
        folder = bundled_folder("strategies")
        plugins = {path: path for path in strategy_files(folder)}
        plugins |= {
            path: path.parent for path in folder.glob("*/*.py") if path.stem == path.parent.name
        }
        every = (
            in_file(path, plugin, read_bundle(plugin), self.terms, origin=BUNDLED)
            for path, plugin in sorted(plugins.items())
        )
        return {found.name: found for one_file in every for found in one_file}

    @cached_property
    def named(self) -> dict[str, Candidate]:
        """By folded name. Users' files hide installed strategies, which hide bundled ones."""
        bundled = bundled_folder("strategies")
        local = Path("strategies").resolve()
        installed = [
            found
            for point in entry_points(group=GROUP)
            for found in self._tried(
                point.value, point.name, partial(in_entry_point, point, self.terms)
            )
        ]
        places = dict.fromkeys([local] * (local != bundled and local.is_dir()) + self._searched)
        own = [found for place in places for found in self._in_place(place)]
        named: dict[str, Candidate] = {}
        for layer in (list(self.bundled.values()), installed, own):
            seen: dict[str, Candidate] = {}
            for found in layer:
                key = fold(found.name)
                try:
                    require_same(seen.setdefault(key, found), found)
                except InputError as error:
                    self._clashes[key] = error
                if key in named and not are_same(named[key], found):
                    self._hidden[key] = named[key]
            named |= seen
        return named

    def barren(self) -> list[str]:
        """A sentence for each of the plugins in which no strategy is found."""
        sentences = []
        for plugin in self._searched:
            used = (path for path, found in self._found.items() if found and isinstance(path, Path))
            if not any(path.is_relative_to(plugin) for path in used) and not any(
                self._in_place(plugin)
            ):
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

    def find(self, spec: Spec, base: Path | None = None) -> list[Candidate]:
        """The strategies that a SPEC asks for. A relative file is looked for in `base`."""
        text = spec.file or spec.name or ""
        if not spec.file and Path(text).name == text and fold(text) in self.named:
            return [self._by_name(text)]
        written, revision = split_revision(text, base)
        path = user_path(written, base)
        within = spec.name if spec.file else None
        is_path = spec.file or Path(written).name != written or holds_code(path)
        if revision is None:
            return self._from_path(path, within) if is_path else [self._by_name(text)]
        if not is_path and (own := self.named.get(fold(written))) and own.root:
            return self._at_revision(own.root / own.source.file, revision, own.name)
        return self._at_revision(path, revision, within)

    def _at_revision(self, path: Path, revision: str, name: str | None) -> list[Candidate]:
        plugin = self._plugin_of(path)
        shown = f"{nearby(path)}@{revision}"
        with copy_at(plugin, revision) as (copy, commit):
            if not (then := copy / path.relative_to(plugin)).exists():
                raise InputError(f"{nearby(path)} is not in revision {quoted(revision)}")
            try:
                every = Catalogue([copy] * copy.is_dir(), self.terms)._from_path(then, name)
            except InputError as error:
                cause = str(error).replace(str(copy), str(nearby(copy)))
                cause = cause.replace(str(nearby(copy)), f"{nearby(plugin)}@{revision}")
                raise type(error)(cause) from None
            root = plugin if copy.is_dir() else plugin.parent
        return [
            replace(
                found,
                name=f"{found.name}@{revision}",
                origin=shown,
                source=found.source.model_copy(update={"commit": commit}),
                root=root,
                path=f"{nearby(path)}@{commit[:12]}",
            )
            for found in every
        ]

    def _by_name(self, name: str) -> Candidate:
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

    def _from_path(self, path: Path, name: str | None) -> list[Candidate]:
        found = self._in_folder(path) if path.is_dir() else self._from_file(path)
        if not found:
            raise NoStrategy(
                f"{path} defines no strategy: it needs a Strategy subclass with a play method"
            )
        if name is None:
            return found
        if wanted := [
            one for one in found if fold(name) in (fold(one.name), fold(one.source.attribute))
        ]:
            return wanted[:1]
        raise InputError(
            f"{path} has no strategy {quoted(name)}. {nearest(name, (one.name for one in found))}"
        )

    def _in_folder(self, folder: Path) -> list[Candidate]:
        """The folder is the plugin. Its bot.toml or bot.py is the strategy, if it has one."""
        if (folder / BOT_FILE).is_file():
            return self._from_file(folder / BOT_FILE)
        files = [file for file in strategy_files(folder) if file.parent == folder]
        own = Catalogue([folder], self.terms)
        return [
            replace(found, path=str(nearby(folder)))
            for file in [file for file in files if file.name == "bot.py"] or files
            for found in own._from_file(file)
        ]

    def _from_file(self, path: Path) -> list[Candidate]:
        if not path.is_file():
            others = [other.name for other in strategy_files(path.parent)]
            raise InputError(
                f"there is no file {path}. {nearest(path.name, others) if others else ''}".strip()
            )
        if path in self._refused:
            raise self._refused[path]
        try:
            return self._in_file(path, self.seconds)
        except BrokenStrategy as error:
            self._refused[path] = error  # So that a hang is waited for only once.
            raise


@cache
def bundled(name: str) -> type[Strategy]:
    """The class of a bundled strategy, to build on or to use as a policy."""
    every = Catalogue().bundled
    found = every[spelt_as(name, every, "bundled strategy")]
    return Code(found.source, found.root or PACKAGE, bundled=True).kind()
