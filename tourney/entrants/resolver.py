"""From a SPEC to the strategies that it stands for. Every command comes through here."""

from dataclasses import replace
from pathlib import Path

from tourney.entrants.archives import in_bundle
from tourney.entrants.bot_file import BOT_FILE
from tourney.entrants.candidates import Candidate
from tourney.entrants.catalogue import Catalogue, strategy_files
from tourney.entrants.file_trees import user_path
from tourney.entrants.finding import Finder, NoStrategy
from tourney.entrants.revisions import Revision, split_revision
from tourney.entrants.spec import Spec
from tourney.entrants.work import is_notebook, is_packed
from tourney.errors import BrokenStrategy, InputError
from tourney.messages import nearby, quoted
from tourney.spelling import fold, nearest


def resolve(catalogue: Catalogue, spec: Spec, base: Path | None = None) -> list[Candidate]:
    """A relative path is looked for in `base`."""
    text = spec.file or spec.name or ""
    written, revision = split_revision(text, base)
    path = user_path(written, base)
    name = spec.name if spec.file else None
    may_be_name = not (spec.file or is_packed(written))
    if may_be_name and Path(text).name == text and fold(text) in catalogue.named:
        return [catalogue.by_name(text)]
    if may_be_name and Path(written).name == written and not path.is_dir():
        if revision is None:
            return [catalogue.by_name(text)]
        if (own := catalogue.named.get(fold(written))) and own.source.file:
            path = own.plugin.root / own.source.file
            name = own.name
    finder = catalogue.finder
    if revision is not None:
        finder = replace(finder, tree=Revision(path, revision))
    return in_path(catalogue, finder, path, name, catalogue.folder_of(path))


def _every(finder: Finder, path: Path, folder: Path | None) -> list[Candidate]:
    tree = finder.tree
    if tree.is_folder(path):
        return finder.in_folder(path)
    if not tree.is_file(path):
        if tree.revision:
            raise InputError(f"{nearby(path)} is not in revision {quoted(tree.revision)}")
        others = [other.name for other in strategy_files(path.parent)]
        raise InputError(
            f"there is no file {path}. {nearest(path.name, others) if others else ''}".strip()
        )
    if not is_packed(path.name):
        return finder.in_file(path, folder)
    # One that only writes a module with the strategy is read as work that was handed in.
    if is_notebook(path.name) and (found := finder.in_file(path, folder)):
        return found
    try:
        return [finder.in_work(in_bundle({path.name: tree.file(path)}))]
    except InputError as error:
        kind = NoStrategy if isinstance(error, NoStrategy) else BrokenStrategy
        cause = str(error).removeprefix(f"{path.name}: ")
        raise kind(f"{nearby(path)}: {cause}") from None


def in_path(
    catalogue: Catalogue, finder: Finder, path: Path, name: str | None, folder: Path | None
) -> list[Candidate]:
    """All its strategies, or the one of this `name`. A file has those in `folder` with it."""
    if not (found := _every(finder, path, folder)):
        raise NoStrategy(
            f"{path} defines no strategy: it needs a Strategy subclass with a play method"
        )
    catalogue.used.add(path)
    wanted = [
        one for one in found if fold(name or "") in map(fold, (one.name, one.source.attribute))
    ]
    if name and not wanted:
        hint = nearest(name, (one.name for one in found))
        raise InputError(f"{path} has no strategy {quoted(name)}. {hint}")
    tree = finder.tree
    again = nearby(path / BOT_FILE if tree.is_file(path / BOT_FILE) else path)
    return [
        replace(
            one,
            name=f"{one.name}@{tree.revision}" if tree.revision else one.name,
            path=f"{again}@{tree.commit[:12]}" if tree.revision else str(again),
        )
        for one in (wanted[:1] if name else found)
    ]
