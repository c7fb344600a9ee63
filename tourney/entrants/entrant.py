"""The record of an entrant: all that it takes to build its strategy again, as plain data."""

import hashlib
import json
import posixpath
from collections.abc import Mapping
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from tourney.engine.strategy import Batching
from tourney.entrants.file_trees import reading
from tourney.entrants.files import Bundle
from tourney.entrants.spec import spell_value
from tourney.entrants.surroundings import Surroundings

BUNDLED = "bundled"  # The origin of the project's own strategies.
# Stored matches are named after identities, so this list never changes, whatever a Source gains.
_IDENTIFYING = {"kind", "attribute", "file", "sha256", "module", "package", "version"}


def _inside(name: str) -> str:
    if PureWindowsPath(name).root or ".." in PureWindowsPath(name).parts:
        raise ValueError("must lie inside the entrant's folder")
    return name


class Sealed(BaseModel, frozen=True):
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    runnable: bool = False


Listing = dict[Annotated[str, AfterValidator(_inside)], Sealed]


def listing_of(bundle: Bundle) -> Listing:
    with reading():
        for file in bundle.values():
            file.seal()
    return {
        name: Sealed(sha256=file.sha256, runnable=file.runnable)
        for name, file in sorted(bundle.items())
    }


def _hash(*made_of: object) -> str:
    return hashlib.sha256(json.dumps(made_of, sort_keys=True).encode()).hexdigest()[:12]


class Source(BaseModel, frozen=True):
    """A strategy's code."""

    kind: Literal["file", "installed", "object", "program"]
    attribute: str = ""
    # A file, a pickled object or a program's bot.toml, among the `files`, whose hash is `sha256`.
    folder: str = Field(default="", pattern=r"^[\w-]*$")
    file: str = ""
    sha256: str = ""
    files: dict[str, Sealed] = {}  # Formats 1 to 3 have none, and store the `folder` whole.
    surroundings: Surroundings | None = None  # Formats 1 to 4 have none.
    # If it was taken from a git revision, with the files that git ignores.
    commit: str = ""
    ignored: list[str] = []
    # An installed strategy. `version` is the package's, or Python's for a pickled object.
    module: str = ""
    package: str = ""
    version: str = ""

    @property
    def around(self) -> Surroundings:
        return self.surroundings or Surroundings()

    @model_validator(mode="after")
    def _stays_in_its_copy(self) -> Self:
        place = _inside(self.around.place)
        for name in (self.file, *self.files, *self.around.names):
            _inside(posixpath.normpath(posixpath.join(place, name)))
        return self


class Input(BaseModel, frozen=True):
    """A parameter that names files. In its `value`, they are named by their places in the seal."""

    value: Any
    files: Listing

    @property
    def digest(self) -> str:
        return _hash(self.value, {name: file.sha256 for name, file in self.files.items()})


def input_key(parameter: str, value: Any) -> str:
    return f"{parameter}={spell_value(value)}"


class Entrant(BaseModel, frozen=True):
    """A strategy with its parameters, under a label that is unique in the tournament."""

    label: str
    name: str
    parameters: dict[str, Any]
    source: Source
    origin: str
    spec: str
    """What enters it again on the command line. Empty for an object."""
    inputs: dict[str, Input] = {}
    swept: dict[str, Any] = {}
    """The parameters in which it differs from the other entrants of its SPEC."""
    at_home: bool = False
    """Whether its copy is its working folder. In formats 1 to 3 that was not always so."""
    fingerprint: str = ""
    """For an object, a hash of its code and state. Unlike its pickle's, it never varies."""
    batched: Batching = ""
    is_async: bool = False
    repeatable: bool = True
    libraries: dict[str, str] = {}
    """The versions of the installed packages that it imports."""
    first_identity: str = ""
    """If it was stored before it was sealed, the identity that its matches are named after."""

    def with_parameters(self, changes: dict[str, Any], inputs: Mapping[str, Input]) -> "Entrant":
        """`inputs` has those of the new values that name files, by their `input_key`."""
        keys = {name: input_key(name, value) for name, value in changes.items()}
        sealed = {name: one for name, one in self.inputs.items() if name not in changes}
        sealed |= {name: inputs[key] for name, key in keys.items() if key in inputs}
        changed = {"parameters": self.parameters | changes, "inputs": sealed}
        return Entrant.model_validate(self.model_dump() | changed)

    def plays_as(self, other: "Entrant") -> bool:
        """A bundled strategy's text, or an object's pickle, may change though its play does not."""
        if self.origin == other.origin == BUNDLED:
            return (self.name, self.spelt_parameters) == (other.name, other.spelt_parameters)
        same_object = self.fingerprint == other.fingerprint != "" and self.inputs == other.inputs
        return self._content == other._content or same_object

    def beside(self, again: "Entrant") -> "Entrant":
        """With what lies around its files now that it has been entered `again`."""
        old, new = self.source.surroundings, again.source.surroundings
        if not (old and new and old.home == new.home):
            return self
        around = old.model_copy(update={"marks": new.marks, "outside": new.outside})
        source = self.source.model_dump() | {"surroundings": around.model_dump()}
        return Entrant.model_validate(self.model_dump() | {"source": source})

    @property
    def is_sealed(self) -> bool:
        return bool(self.source.files)

    @property
    def files(self) -> Listing:
        named = {name: file for one in self.inputs.values() for name, file in one.files.items()}
        return self.source.files | named

    @cached_property
    def folder(self) -> str:
        """The name of its working copy, which entrants of the same files share."""
        digests = sorted(one.digest for one in self.inputs.values())
        digests += [around.model_dump_json()] if (around := self.source.surroundings) else []
        return f"{self.source.folder}-{_hash(digests)}" if digests else self.source.folder

    @property
    def sealed_parameters(self) -> dict[str, Any]:
        return self.parameters | {name: one.value for name, one in self.inputs.items()}

    @property
    def spelt_parameters(self) -> dict[str, str]:
        return {key: spell_value(value) for key, value in self.parameters.items()}

    @cached_property
    def _content(self) -> str:
        parameters = self.spelt_parameters | {name: one.digest for name, one in self.inputs.items()}
        return _hash(self.source.model_dump(include=_IDENTIFYING), parameters)

    @property
    def identity(self) -> str:
        """The same for two entrants of the same files and parameters, whatever they are called."""
        return self.first_identity or self._content


def absent_entrant(label: str) -> Entrant:
    """What stands for a strategy that could not be entered."""
    source = Source(kind="file")
    return Entrant(label=label, name=label, parameters={}, source=source, origin="", spec="")
