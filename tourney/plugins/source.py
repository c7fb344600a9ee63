"""The record of an entrant: all that it takes to build its strategy again, as plain data."""

import hashlib
import json
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, Field

from tourney.plugins.spec import spell_value

BUNDLED = "bundled"  # The origin of the project's own strategies.
# Stored matches are named after identities, so this list never changes, whatever a Source gains.
_IDENTIFYING = {"kind", "attribute", "file", "sha256", "module", "package", "version"}


class Source(BaseModel, frozen=True):
    """Where a strategy's code is."""

    kind: Literal["file", "installed", "object", "program"]
    attribute: str = ""
    # A file, a pickled object or a program's folder, stored under plugins/ in the run folder.
    folder: str = Field(default="", pattern=r"^[\w-]*$")
    file: str = ""
    sha256: str = ""
    commit: str = ""  # If it was taken from a git revision.
    # An installed strategy. `version` is the package's, or Python's for a pickled object.
    module: str = ""
    package: str = ""
    version: str = ""


class Entrant(BaseModel, frozen=True):
    """A strategy with its parameters, under a label that is unique in the tournament."""

    label: str
    name: str
    parameters: dict[str, Any]
    source: Source
    origin: str
    spec: str
    """What enters it again on the command line. Empty for an object."""
    swept: dict[str, Any] = {}
    """The parameters in which it differs from the other entrants of its SPEC."""
    at_home: bool = False
    """Whether its folder is also its working folder, as a student's is."""
    fingerprint: str = ""
    """For an object, a hash of its code and state. Unlike its pickle's, it never varies."""

    def with_parameters(self, changes: dict[str, Any]) -> "Entrant":
        return Entrant.model_validate(self.model_dump() | {"parameters": self.parameters | changes})

    def plays_as(self, other: "Entrant") -> bool:
        """A bundled strategy's text, or an object's pickle, may change though its play does not."""
        if self.origin == other.origin == BUNDLED:
            return (self.name, self.spelt_parameters) == (other.name, other.spelt_parameters)
        return self.identity == other.identity or self.fingerprint == other.fingerprint != ""

    @property
    def spelt_parameters(self) -> dict[str, str]:
        return {key: spell_value(value) for key, value in self.parameters.items()}

    @cached_property
    def identity(self) -> str:
        """The same for two entrants of the same code and parameters, whatever they are called."""
        made_of = [self.source.model_dump(include=_IDENTIFYING), self.spelt_parameters]
        return hashlib.sha256(json.dumps(made_of, sort_keys=True).encode()).hexdigest()[:12]


def absent_entrant(label: str) -> Entrant:
    """What stands for a strategy that could not be entered."""
    return Entrant(
        label=label,
        name=label,
        parameters={},
        source=Source(kind="file"),
        origin="",
        spec="",
    )
