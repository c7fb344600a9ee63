"""A job for the workers, without a folder."""

from tourney.config.request import request
from tourney.workers.job import Job


def job_of(*strategies):
    asked = request(None, {"strategies": list(strategies)})
    roster = asked.roster()
    return Job(asked.manifest(roster), roster.bundles)
