"""A league's dry run: who is entered, and the most that is still to be played."""

import math
from itertools import combinations

from tourney.analysis.intervals import ALPHA
from tourney.analysis.power import Closest, detectable_beyond, tells_spread
from tourney.analysis.sequential import block_means
from tourney.jobs.league.folder import LeagueFolder
from tourney.jobs.league.ranking.board import Board
from tourney.jobs.league.ranking.yardstick import Yardstick
from tourney.jobs.league.record import LeagueRecord, Member
from tourney.jobs.league.redaction import first_sentence
from tourney.jobs.league.score_cache import ScoreCache
from tourney.playing.pilot import Forecast, Pilot, Sampled, spread_out
from tourney.store.run_folder import RunFolder


def _described(member: Member) -> str:
    if member.broken:
        return f"out: {first_sentence(member.broken)}"
    key = f"id {member.student_key}, " if member.student else ""
    return f"{key}{member.entrant.origin}"


def _closest(record: LeagueRecord, tried: list[Member], samples: list[Sampled]) -> Closest | None:
    """Of those that were tried, which have all met the panel on the same deals."""
    config = record.config
    players = config.players[0]
    scores = {
        member.label: block_means(one.rounds, one.manifest, member.label)
        for member, one in zip(tried, samples, strict=True)
        if not one.failure
    }
    gaps = {}
    for (a, one), (b, other) in combinations(scores.items(), 2):
        shared = min(len(one), len(other))
        if (gap := one[:shared] - other[:shared]).any():
            gaps[a, b] = gap
    if not gaps:
        return None
    pair = min(gaps, key=lambda pair: abs(gaps[pair].mean()))
    if not tells_spread(gaps[pair], config.by):
        return Closest(pair, float(gaps[pair].mean()), math.nan)
    blocks = record.panel_blocks(players)
    variance = gaps[pair].var(ddof=1) / len(record.panel)
    pairs = math.comb(len(record.competing), 2)
    yardstick = Yardstick(config.by, blocks, alpha=ALPHA / pairs, matches=len(record.panel))
    reach = float(yardstick.reach(blocks, blocks * variance))
    detectable = detectable_beyond(reach, math.sqrt(variance / blocks))
    return Closest(pair, float(gaps[pair].mean()), detectable)


def _against_the_panel(folder: LeagueFolder, member: Member) -> RunFolder:
    """The entrant against each of the panel in turn."""
    record = folder.record
    match = record.manifest(record.panel_matches(member, record.config.players[0])[0], 1)
    panel = [one.model_copy(update={"label": f"{one.label} (panel)"}) for one in record.panel]
    manifest = match.model_copy(update={"entrants": [member.entrant, *panel]})
    as_a_run = {"seat_by_seat": False, "one_of_many": False, "challenger": member.label}
    return folder.run("pilot", manifest.with_settings(**as_a_run))


def _able(record: LeagueRecord, players: int) -> list[Member]:
    """Copies of a strategy share their games, and so count once."""
    able = {one.entrant.identity: one for one in record.competing if not one.reason(players)}
    return list(able.values())


def league_forecast(folder: LeagueFolder, pilot: Pilot) -> Forecast:
    record = folder.record
    scores = ScoreCache(folder).scores
    games = 0
    for players in record.config.players:
        if Board(record, players, scores).finished:
            continue
        able = _able(record, players)
        matches = {one.key: one for member in able for one in record.panel_matches(member, players)}
        most = record.panel_blocks(players)
        blocks = sum(max(0, most - len(scores(one))) for one in matches.values())
        finalists = min(record.config.final, len(able))
        meetings = math.comb(finalists, 2) if players == 2 else math.perm(finalists, 2)
        if finalists > 1:  # The others meet the leader.
            meetings += len(able) - finalists
        games += players * (blocks + meetings * record.final_blocks(players))
    tried = spread_out(_able(record, record.config.players[0])) if games else []
    samples = pilot.play([_against_the_panel(folder, member) for member in tried], practice=True)
    pilot.entrants = {one.label: _described(one) for one in record.competing}
    notes = ["That is the most. Play ends sooner once places are clear, except for a class."]
    notes += [f"In the pilot, {first_sentence(str(one.failure))}" for one in samples if one.failure]
    return pilot.forecast(games, *notes if games else (), closest=_closest(record, tried, samples))
