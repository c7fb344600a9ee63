"""The record of an entrant: all that it takes to build its strategy again, as plain data."""

from typing import Any, Literal

from pydantic import BaseModel, Field


class Source(BaseModel, frozen=True):
    """Where a strategy's code is."""

    kind: Literal["file", "installed", "object"]
    attribute: str = ""
    # A file or a pickled object, stored under plugins/ in the run folder.
    folder: str = Field("", pattern=r"^[\w-]*$")
    file: str = ""
    sha256: str = ""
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
