"""What a tuning has found."""

from dataclasses import dataclass, field
from pathlib import Path

from tourney.entrants.spec import Spec, as_spec
from tourney.jobs.tune.folder import Trial, Values
from tourney.tournament.manifest import Manifest
from tourney.tournament.settings import Measure


@dataclass(frozen=True)
class Interval:
    """A mean with the ends of its 95% interval."""

    mean: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class Against:
    """The winner's score and gain against one opponent."""

    score: Interval
    gain: Interval


@dataclass(frozen=True, repr=False)
class Tuned:
    """Its figures are from the fresh deals alone."""

    spec: str
    parameters: Values
    score: Interval
    """The winner's, as a mean over the opponents."""
    gain: Interval
    """The winner's score less that of the starting parameters, on the same deals."""
    improved: bool
    games: int
    faults: int
    path: Path
    by: Measure = "points"
    """Whether the figures are points per game, or shares of games won."""
    against: dict[str, Against] = field(default_factory=dict)
    """By the label of each opponent."""
    search_games: int = 0
    """The games of all trials."""
    deaths: int = 0
    seed: int = 0
    start: Values = field(default_factory=dict)
    """The values that the tuning began with."""
    trials: list[Trial] = field(default_factory=list)

    record: Manifest | None = field(default=None, compare=False)

    @property
    def advised(self) -> str:
        """The SPEC to go on with: the winner's if it has `improved`, and otherwise the start's."""
        spec = as_spec(self.spec)
        kept = {key: value for key, value in spec.parameters.items() if key not in self.parameters}
        return self.spec if self.improved else str(Spec(spec.name, spec.file, kept | self.start))
