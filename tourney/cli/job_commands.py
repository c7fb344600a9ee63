"""The command of each job."""

from functools import partial
from importlib import import_module
from inspect import Parameter, Signature
from typing import Any

from tourney.config.flags import Command, ConfigFile, DryRun, JobCommand, Json, carry_out, flags_for

_DEFAULTS = {"config": None, "as_json": False, "dry_run": False}


def job_command(name: str, job: JobCommand) -> Command:
    def command(**given: Any) -> None:
        function = getattr(import_module(f"tourney.jobs.{name}.{name}"), name)
        options = {key: value for key, value in given.items() if key not in ("as_json", "dry_run")}
        if found := carry_out(partial(function, **options), given["as_json"], given["dry_run"]):
            job.finish(found, given)

    hints = {"config": ConfigFile, "as_json": Json, "dry_run": DryRun, **job.arguments}
    own = [
        Parameter(
            key,
            Parameter.KEYWORD_ONLY,
            default=_DEFAULTS.get(key, Parameter.empty),
            annotation=hint,
        )
        for key, hint in hints.items()
    ]
    vars(command)["__signature__"] = Signature([*own, Parameter("given", Parameter.VAR_KEYWORD)])
    command.__name__ = name
    command.__doc__ = job.help
    return flags_for(job.options)(command)
