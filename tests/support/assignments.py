"""A job for the workers, without a folder."""

from tourney.config.request import request
from tourney.workers.assignment import Assignment


def assignment_of(*strategies):
    asked = request(None, {"strategies": list(strategies)})
    roster = asked.roster()
    return Assignment(asked.manifest(roster), roster.bundles)
