"""league.json: who is in a league, and all that decides which games its matches play."""

from typing import NamedTuple

from pydantic import BaseModel, Field

from tourney.entrants.entrant import Entrant, Listing
from tourney.failures import Failure
from tourney.jobs.league.courses.exports import Reading
from tourney.jobs.league.options import LeagueOptions
from tourney.tabletop.rules import Rules
from tourney.tournament.manifest import Manifest, Record, derived_seed
from tourney.tournament.settings import Settings, stored_options

USUAL_PANEL = ("most-points", "joker-saver", "one-at-a-time", "hoarder")
MAX_MEMBERS = 1_000


class LeagueSettings(stored_options(LeagueOptions)):  # type: ignore[misc]
    """Its stored options, and what follows from them or from a class's export."""

    seed: int = Field(ge=0, lt=2**63)
    players: list[int] = Field(default_factory=lambda: [2])
    margin: float
    planned_games: int = Field(ge=1)
    """The `max_games` of its founding, by which the 5% is shared among the looks."""
    own_deals: bool = True
    """Whether each of the panel has deals of its own. Not in a league of format 2."""
    challenges: bool = False
    """Whether everybody meets the leader. An older league does once it goes on."""
    reading: Reading = Reading()
    course_files: Listing = Field(default_factory=dict)


class Member(BaseModel):
    """An entrant's life in the league. What is by table size has the number of seats as its key."""

    entrant: Entrant
    family: str
    """Its label without the @ of a later version."""
    student: str = ""
    """Whose work it is, if it came from a course site's export."""
    student_key: str = ""
    stored_label: str = ""
    """The label that its stored games carry, if the student has been renamed since."""
    entered: int = 0
    """Highest for the version of a family that was handed in last."""
    dropped: bool = False
    broken: str = ""
    """Why it could not even be entered, if so."""
    out: dict[int, Failure] = {}
    blocks: dict[int, int] = {}
    """How many of its blocks against each of the panel count towards its rating."""

    @property
    def label(self) -> str:
        return self.entrant.label

    def reason(self, players: int) -> str:
        """Why it is out at this table size. Empty if it is not."""
        return self.broken or (self.out[players].reason if players in self.out else "")


class Match(NamedTuple):
    """One entrant in one seat against copies of an opponent."""

    entrant: Entrant
    opponent: Entrant
    players: int
    exhibition: bool = False
    """Its games are for showing. They have other deals, and count for nothing."""

    @property
    def key(self) -> str:
        """Copies of one strategy have the same key, and so share their games."""
        sides = f"{self.entrant.identity}-{self.opponent.identity}"
        return f"{self.players}-{sides}{'-exhibition' if self.exhibition else ''}"


class LeagueRecord(Record, frozen=True):
    JOB = "league"
    FILE = "league.json"
    OWN_NAMES = ("matches", "games")

    config: LeagueSettings
    rules: Rules
    panel: list[Entrant] = Field(min_length=1)
    members: list[Member] = Field(default_factory=list)

    @property
    def present(self) -> list[Member]:
        return [member for member in self.members if not member.dropped]

    @property
    def current(self) -> list[Member]:
        """The latest version of each."""
        latest = {one.family: one for one in sorted(self.present, key=lambda one: one.entered)}
        return list(latest.values())

    @property
    def competing(self) -> list[Member]:
        """All but the students' earlier versions."""
        current = {one.label for one in self.current}
        return [one for one in self.present if one.label in current or not one.student]

    @property
    def students(self) -> list[Member]:
        return [one for one in self.current if one.student]

    @property
    def contenders(self) -> list[Member]:
        """Those who get a rank. In a class, any other entrant is only there for comparison."""
        return self.students or self.competing

    @property
    def entrants(self) -> list[Entrant]:
        """The panel, and all who have ever been able to play."""
        return [*self.panel, *(member.entrant for member in self.members if not member.broken)]

    def panel_matches(self, member: Member, *sizes: int) -> list[Match]:
        return [Match(member.entrant, one, size) for size in sizes for one in self.panel]

    def exhibitions(self, member: Member, *sizes: int) -> list[Match]:
        """Against the first and the last of the panel."""
        opponents = {one.identity: one for one in (self.panel[0], self.panel[-1])}
        return [
            Match(member.entrant, one, size, True) for size in sizes for one in opponents.values()
        ]

    def first_named(self, match: Match) -> Match:
        """Copies share their matches, whose parts must all carry the same labels."""
        entrant, opponent = map(self._as_stored, match[:2])
        return match._replace(entrant=entrant, opponent=opponent)

    def _as_stored(self, side: Entrant) -> Entrant:
        first = next(one for one in self.entrants if one.identity == side.identity)
        label = next((one.stored_label for one in self.members if one.entrant is first), "")
        return first.model_copy(update={"label": label}) if label else first

    def as_played(self, match: Match) -> Match:
        """At two seats a match and its mirror image are the same games, so only one is played."""
        panel = [opponent.identity for opponent in self.panel]
        ways = [match, Match(match.opponent, match.entrant, 2)] if match.players == 2 else [match]
        return min(ways, key=lambda way: (way.opponent.identity not in panel, way.key))

    def panel_blocks(self, players: int) -> int:
        """The most that one entrant plays against each of the panel."""
        return max(1, self.config.max_games // (players * len(self.panel)))

    def final_blocks(self, players: int) -> int:
        return max(1, self.config.max_games // players)

    def _seed(self, match: Match) -> int:
        """The luck of the deals averages out sooner if the panel does not share it."""
        panel = [one.identity for one in self.panel]
        place = panel.index(match.opponent.identity) if match.opponent.identity in panel else 0
        if not (match.exhibition or (place and self.config.own_deals)):
            return self.config.seed
        # An exhibition's deals owe nothing to the seed, so that even a small one cannot be guessed.
        key = f"exhibition {self.id}" if match.exhibition else f"panel {self.config.seed}"
        return derived_seed(f"{key} {place}")

    def manifest(self, match: Match, blocks: int) -> Manifest:
        """The match as a run of so many blocks."""
        config = self.config
        opponent = match.opponent
        if opponent.label == match.entrant.label:
            opponent = opponent.model_copy(update={"label": f"{opponent.label} (opponent)"})
        settings = Settings(
            **config.model_dump(include=Settings.model_fields.keys() - {"players", "seed", "by"}),
            by="points" if match.exhibition else config.by,
            seed=self._seed(match),
            games=max(1, blocks) * match.players,
            players=match.players,
            seat_by_seat=True,
            one_of_many=True,
            confidential=True,
        )
        return self.inner_run(f"/{match.key}", settings, self.rules, [match.entrant, opponent])
