"""The one rule for which strategies a file, a folder, an archive or a notebook holds."""

import re
from dataclasses import dataclass, field, replace
from importlib.metadata import EntryPoint
from pathlib import Path, PurePosixPath

from tourney.children.limits import Limits
from tourney.entrants.archives import Item, in_bundle
from tourney.entrants.bot_file import BOT_FILE, read_bot_file
from tourney.entrants.candidates import Candidate
from tourney.entrants.entrant import Source
from tourney.entrants.file_trees import FileTree, Status, Unpacked
from tourney.entrants.files import Bundle, File, folder_stem
from tourney.entrants.importing import most_dots
from tourney.entrants.inspection import (
    TooSlow,
    describe_entry_point,
    describe_file,
    parameter_lines,
)
from tourney.entrants.notebooks.cells import as_module
from tourney.entrants.sealing import Plugin
from tourney.entrants.tracebacks import MissingFile, Unsealed
from tourney.entrants.work import Work, is_notebook
from tourney.errors import BrokenStrategy, InputError, at
from tourney.messages import nearby, printable

MAX_TRIED = 10  # Files of one piece of work that are imported.
NOT_SEARCHED = (".", "__", "test_", "conftest.py")


class NoStrategy(BrokenStrategy):
    """There is no strategy to be found, though nothing is broken."""


def _is_main(path: PurePosixPath) -> bool:
    return path.name.lower() in ("bot.py", BOT_FILE)


def _may_hold_one(code: bytes) -> bool:
    code = code.replace(b"\0", b"")  # So that a file in UTF-16 is told of that.
    speaks_of_one = b"Strategy" in code or b"def play" in code or b"bundled" in code
    return speaks_of_one and bool(re.search(rb"\bclass\s+\w+\s*\(", code))


def _suspects(files: Bundle) -> list[list[PurePosixPath]]:
    """The bot.toml or bot.py nearest the top, and then the other files of code."""
    paths = sorted(map(PurePosixPath, files), key=lambda path: (len(path.parts), path))
    programs = {path.parent for path in paths if path.name == BOT_FILE}
    found = [
        path
        for path in paths
        if "node_modules" not in path.parts and not path.name.startswith(NOT_SEARCHED)
        if path.name == BOT_FILE or (path.suffix == ".py" and programs.isdisjoint(path.parents))
    ]
    mains = list(filter(_is_main, found))
    first = [path for path in mains if len(path.parts) == len(mains[0].parts)]
    return [first, [path for path in found if path not in first]]


@dataclass(frozen=True)
class Finder:
    """Looks into a `tree`. Users' code is only ever run in a child, for at most `seconds`."""

    limits: Limits
    tree: FileTree = field(default_factory=FileTree)
    seconds: float | None = None

    def _plugin(self, path: Path, folder: Path | None) -> tuple[Plugin, str]:
        """With the name of the strategy's own file. A notebook's is that of its module."""
        tree = self.tree
        confined = self.limits.isolation == "sandbox" or isinstance(tree, Unpacked)
        file = tree.file(path)
        readers = (tree.status(path) or Status(0)).readers
        homes = [Path.cwd()]
        if is_notebook(path.name):
            with at(nearby(path)):
                file = File.of(as_module(file.read())[0])
            taken = tree.status(path.with_suffix(".py"))
            path = path.with_name(path.stem + ("_ipynb.py" if taken else ".py"))
            homes.insert(0, path.parent)
        if folder is None:
            root = path.parents[: most_dots(file.read()) or 1][-1]
            files = {}
        else:
            homes.insert(0, root := folder)
            files = {name: one for name, one in tree.below(root).items() if not is_notebook(name)}
            for name in files if confined and root.is_absolute() else ():
                if not (root / name).resolve().is_relative_to(root):
                    raise BrokenStrategy(f"{nearby(root / name)} is a link out of its folder")
        name = path.relative_to(root).as_posix()
        homes = [] if confined or path.name.lower() == BOT_FILE else homes
        plugin = Plugin(tree, root, files | {name: file}, confined, homes)
        plugin.readers = readers
        return plugin, name

    def in_file(
        self, path: Path, folder: Path | None = None, origin: str = "", home: Path | None = None
    ) -> list[Candidate]:
        """The strategies of one file. With `folder`, all the files in that belong to them."""
        revision = self.tree.revision and f"@{self.tree.revision}"
        origin = origin or printable(f"{nearby(path)}{revision}")
        is_program = path.name.lower() == BOT_FILE
        folder = path.parent if is_program else folder
        plugin, file = self._plugin(path, folder)
        plugin.home = home or plugin.home
        stem = folder_stem((folder or path).stem)
        if is_program:
            bot = read_bot_file(self.tree.file(path).read(), origin)
            name = bot.name.strip() or path.parent.name or "plugin"
            source = Source(kind="program", folder=stem, file=file)
            lines = parameter_lines(bot.parameter_model())
            about = (name, origin, source, plugin, bot.description, lines)
            return [Candidate(*about, repeatable=bot.repeatable)]
        plugin.follow(file, plugin.files, plugin.folders, set())
        whole = Candidate("?", origin, Source(kind="file", folder=stem, file=file), plugin)
        place = f"{origin} does not import"
        found = whole.ask(
            describe_file, origin, limits=self.limits, place=place, seconds=self.seconds
        )
        return [whole.described_as(*one) for one in found.items()]

    def in_folder(self, folder: Path) -> list[Candidate]:
        """If its own files define no strategy, it is read as work that was handed in."""
        files = self.tree.below(folder)
        for paths in _suspects({name: file for name, file in files.items() if "/" not in name}):
            if found := [one for path in paths for one in self.in_file(folder / path, folder)]:
                return found
        notebooks = [folder / name for name in files if is_notebook(name) and "/" not in name]
        if found := [one for path in notebooks[:MAX_TRIED] for one in self.in_file(path, folder)]:
            return found
        with at(nearby(folder)):
            return [self.in_work(in_bundle(files))]

    def in_work(self, items: list[Item], given: Bundle | None = None) -> Candidate:
        """The one strategy in somebody's work, which may also use the files that it was `given`."""
        work = Work(items)
        inside = replace(self, tree=Unpacked(work.files, given or {}))
        first, others = _suspects(work.files)
        others = [path for path in others if _may_hold_one(work.files[str(path)].read())]
        found = inside._tried(first) or inside._tried(others) | work.unreadable
        if len(found) > 1 or (not found and len(others) > MAX_TRIED):
            names = ", ".join(found or map(str, others[:MAX_TRIED]))
            raise BrokenStrategy(
                printable(f"there are several strategies: {names}. Keep one, in a file bot.py.")
            )
        if not found:
            raise NoStrategy(
                printable(f"there is no strategy in {work.handed_in}. ")
                + "Hand in a bot.py that defines a Strategy subclass with a play method, or a "
                "program with its bot.toml."
            )
        (only,) = found.values()
        if isinstance(only, InputError):
            kind = TooSlow if isinstance(only, TooSlow) else BrokenStrategy
            raise kind(printable(str(only), keep="\n"))
        return replace(only, origin=printable(work.notebooks.get(only.origin, only.origin)))

    def _tried(self, paths: list[PurePosixPath]) -> dict[str, Candidate | InputError]:
        """What each strategy is called, and the strategy or why it cannot be had."""
        found: dict[str, Candidate | InputError] = {}
        distinct: dict[object, PurePosixPath] = {}
        for path in paths:
            beside = self.tree.below(Path(path.parent)).items()
            same = (self.tree.file(Path(path)).sha256, *((n, one.sha256) for n, one in beside))
            distinct.setdefault(same, path)
        for path in list(distinct.values())[:MAX_TRIED]:
            try:
                for one in self._with_its_folder(Path(path)):
                    found[" in ".join(filter(None, [one.source.attribute, str(path)]))] = one
            except InputError as error:
                found[str(path)] = error
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", error)
                found[str(path)] = InputError(
                    f"the files beside {path} cannot be unpacked: {cause}."
                )
        return found

    def _with_its_folder(self, path: Path) -> list[Candidate]:
        """That is its own, or the nearest above it that has all that it imports."""
        missing: list[MissingFile] = []
        for folder in path.parents[:3]:
            try:
                home = path.parent if missing and isinstance(missing[0], Unsealed) else None
                return self.in_file(path, folder, printable(path.as_posix()), home)
            except MissingFile as error:
                missing.append(error)
        raise missing[0]

    def in_entry_point(self, point: EntryPoint) -> list[Candidate]:
        package, version = (point.dist.name, point.dist.version) if point.dist else ("", "")
        source = Source(kind="installed", module=point.module, package=package, version=version)
        plugin = Plugin(self.tree, Path.cwd(), {}, confined=True)
        whole = Candidate("?", f"{package} {version}", source, plugin)
        place = f"the entry point {point.name} of {package} does not load"
        bare = EntryPoint(point.name, point.value, point.group)
        found = whole.ask(
            describe_entry_point, bare, place, limits=self.limits, place=place, seconds=self.seconds
        )
        return [whole.described_as(*one) for one in found.items()]
