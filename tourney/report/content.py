"""The one value that every job's report is, whichever medium shows it."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from tourney.report.canvas import Canvas
from tourney.report.numerals import Cell

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from tourney.engine.turn import Turn
    from tourney.report.game_record import GameRecord


@dataclass(frozen=True)
class Watch:
    """A game that a page carries, if it can. Otherwise the page gives the `command` for it."""

    caption: str
    key: Hashable
    """The same for every link to one game."""
    record: "Callable[[], GameRecord] | None"
    rounds: int
    command: str = ""
    turn: tuple[int, int] = (0, -1)
    """The round and the turn at which it opens."""


class Link(str):
    """Text for a table that leads somewhere. Only a page has its column."""

    target: str | Watch

    def __new__(cls, text: str, target: str | Watch) -> Self:
        link = super().__new__(cls, text)
        link.target = target
        return link


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    """How to read it."""
    name: str = ""
    """That of its files for a paper, if it is fit for one."""
    title: str = ""
    lead: int | None = None
    """The column that stands out."""
    minor: Sequence[int] = ()
    """The columns that a phone leaves out."""

    def _without(self, kind: type) -> list[int]:
        every = range(len(self.header))
        return [at for at in every if not any(isinstance(row[at], kind) for row in self.rows)]

    @property
    def words(self) -> list[int]:
        """The columns that hold no figure."""
        return self._without(Cell)

    def unlinked(self) -> "Table":
        kept = self._without(Link)
        header, *rows = ([row[at] for at in kept] for row in (self.header, *self.rows))
        return Table(header, rows, self.note, self.name, self.title)


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    caption: str
    paint: Callable[[Canvas], None]
    heading: str = ""
    """What stands above the plot, if not the title."""

    def draw(self, ax: "Axes | None" = None) -> "Figure":
        self.paint(canvas := Canvas(self.heading or self.title, ax))
        return canvas.figure


@dataclass(frozen=True)
class Caution:
    """Where the usual reading of the figures does not hold."""

    text: str
    detail: str = ""
    watch: Watch | None = None
    grave: bool = True
    """Whether it has to be read before the figures."""


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Choice:
    """A position, with the tiles that each of two strategies would lay there."""

    title: str
    turn: "Turn"
    plays: Sequence[tuple[str, Sequence[str]]]
    outcome: str
    watch: Watch


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence["Part"]
    folded: bool = False
    anchor: str = ""


Part = str | Table | Picture | Caution | Code | Choice | Watch | Section
Figures = dict[str, Picture]


def walk(parts: Iterable[Part]) -> Iterator[Part]:
    for part in parts:
        yield from walk(part.parts) if isinstance(part, Section) else [part]


@dataclass(frozen=True)
class Report:
    """What takes time is only made when a medium asks for it."""

    title: str
    scope: str
    findings: Sequence[str]
    """A sentence each. The first two are the verdict."""
    cautions: Sequence[Caution] = ()
    tables: Sequence[Table] = ()
    """The main ones, which every medium shows."""
    pictures: Callable[[], Iterable[Picture]] = list
    """The first stands beside the verdict."""
    design: str = ""
    """The methods, without the cautions."""
    sections: Callable[[Figures], Iterable[Section]] = lambda _: ()
    """The rest of the page."""
    labels: Sequence[str] = ()
    """Of the entrants, the best first."""
    why: Sequence[str] = ()
    """What the effects show. They are played after the verdict is given."""
    spec: str = ""
    """The strategy to go on with, if the job has found one."""

    def figures(self) -> Figures:
        return {picture.name: picture for picture in self.pictures()}

    @property
    def verdict(self) -> Sequence[str]:
        return self.findings[:2]

    @property
    def methods(self) -> str:
        return " ".join([self.design, *(caution.text for caution in self.cautions)])
