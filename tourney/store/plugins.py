"""plugins/: the files of a folder's entrants. Each content is stored once, under its hash."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from tourney.entrants.code import require_restorable
from tourney.entrants.entrant import Entrant, Listing
from tourney.entrants.files import Bundle, File, digest_of
from tourney.entrants.roster import Roster
from tourney.errors import InputError
from tourney.machine import shortages
from tourney.store.files import is_unfinished, replacing
from tourney.store.old_formats.seals import is_earlier_seal
from tourney.store.outputs import Outputs

_LOST = "is missing or has been changed, so it might play other games. Restore it."
_DIGITS = 16  # Of the hash, in a name.


class Plugins:
    """A file is checked against its hash when it is first asked for."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "plugins"
        self._sound: dict[str, tuple[Path, File]] = {}
        self._whole: dict[str, Bundle] = {}

    def _find(self, sha256: str) -> tuple[Path, File] | None:
        if sha256 not in self._sound:
            with suppress(OSError), shortages():
                for path in sorted((self.path / sha256[:_DIGITS]).iterdir()):
                    if not is_unfinished(path) and (file := File.at(path)).sha256 == sha256:
                        self._sound.setdefault(sha256, (path, file))
        return self._sound.get(sha256)

    def add(self, bundles: Mapping[str, Bundle]) -> None:
        """Stores the files that it lacks."""
        for bundle in bundles.values():
            for name, file in bundle.items():
                if not self._find(file.sha256):
                    path = self.path / file.sha256[:_DIGITS] / PurePosixPath(name).name
                    Outputs(self.path.parent).keep(path)  # It has been edited.
                    with replacing(path) as stream:
                        if not file.readers:  # A parameter has named it, or it would not be here.
                            Path(stream.name).chmod(0o600)
                        stream.writelines(file.chunks())
                    stored = self._sound[file.sha256] = (path, File.at(path))
                    stored[1].sha256 = file.sha256

    def hold(self, bundles: Mapping[str, Bundle]) -> None:
        """For a dry run: the files count as stored, but nothing is written."""
        for name, file in (pair for bundle in bundles.values() for pair in bundle.items()):
            self._sound[file.sha256] = (Path(name), file)

    def code(self, entrant: Entrant) -> dict[str, str]:
        """The text of its Python files, or nothing if they are lost."""
        with suppress(InputError):
            files = self._bundle(entrant).items()
            return {
                name: one.read().decode(errors="replace")
                for name, one in files
                if name.endswith(".py")
            }
        return {}

    def whole(self, folder: str) -> Bundle:
        """A plugin as formats 1 to 3 store it."""
        if folder not in self._whole:
            home = self.path / folder
            names = (path.relative_to(home) for path in home.rglob("*") if path.is_file())
            self._whole[folder] = {
                name.as_posix(): File.at(home / name)
                for name in names
                if not any(part.startswith(".") or part == "__pycache__" for part in name.parts)
            }
        return self._whole[folder]

    def _bundle(self, entrant: Entrant) -> Bundle:
        require_restorable(entrant)
        source = entrant.source
        bundle = dict(self.whole(source.folder)) if source.folder and not source.files else {}
        if source.folder and not source.files and digest_of(bundle) != source.sha256:
            raise InputError(f"{self.path / source.folder} {_LOST}")
        return bundle | self.listed(entrant.files, entrant.label)

    def listed(self, files: Listing, whose: str) -> Bundle:
        bundle = {}
        for name, sealed in files.items():
            if not (found := self._find(sealed.sha256)):
                place = self.path / sealed.sha256[:_DIGITS]
                raise InputError(f"{name} of {whose}, in {place}, {_LOST}")
            bundle[name] = found[1].with_run_bit(sealed.runnable)
        return bundle

    def bundles(self, entrants: Iterable[Entrant]) -> dict[str, Bundle]:
        """Refuses an entrant that could not be built here as it was. It runs no code."""
        return {one.folder: self._bundle(one) for one in entrants}

    def is_earlier_seal(self, stored: Entrant, new: Entrant, roster: Roster) -> bool:
        with suppress(InputError):
            return is_earlier_seal(stored, self._bundle(stored), new, roster)
        return False

    def is_same(self, stored: Entrant, new: Entrant, roster: Roster) -> bool:
        return stored.plays_as(new) or self.is_earlier_seal(stored, new, roster)

    def are_the_same(self, stored: Sequence[Entrant], roster: Roster) -> bool:
        """Whether a call has entered just those strategies that a folder has, in the same order."""
        return len(stored) == len(roster.entrants) and all(
            self.is_same(one, other, roster)
            for one, other in zip(stored, roster.entrants, strict=True)
        )

    def paths(self, entrant: Entrant) -> dict[str, Path]:
        """Where each of its files is stored."""
        home = self.path / entrant.source.folder
        whole = {name: home / name for name in self._bundle(entrant)}
        return whole | {name: self._sound[one.sha256][0] for name, one in entrant.files.items()}
