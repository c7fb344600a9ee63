"""The only place that starts or joins Ray. A Ray that we start talks only to loopback."""

import inspect
import logging
import os
import re
import secrets
import site
import socket
import sys
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tourney.errors import InputError, RunError
from tourney.jit import CACHE_VARIABLE, cache_folder
from tourney.machine import MachineTrouble, Scratch, files_left, usable_cpus
from tourney.messages import notify, quoted
from tourney.workers.interrupts import deferred, sheltering_children

LOOPBACK = "127.0.0.1"
FEWEST_FILES = 100
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Under `uv run`, Ray would upload the working folder and build the environment again.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
# Despite its name, this keeps every port on loopback on Linux too.
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# An autoscaler, a forwarder of logs and a reporter of usage. Each is one more Python to wait for,
# and `ray.init` has no option to leave them out.
_NEEDLESS = ("start_monitor", "start_log_monitor", "start_api_server")
_SPARE_TOKEN = secrets.token_hex(32)  # For a home that cannot be written.


class RayTrouble(MachineTrouble):
    """Ray cannot start, or cannot keep a worker."""


@contextmanager
def _environment(changes: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in changes}
    os.environ.update(changes)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def _token() -> dict[str, str]:
    """Points Ray to the user's token, made if need be as `ray.init()` would make it.

    A process keeps the first token that it loads, so one in the scratch home would fail a second
    run.
    """
    if "RAY_AUTH_TOKEN" in os.environ or "RAY_AUTH_TOKEN_PATH" in os.environ:
        return {}
    path = Path.home() / ".ray" / "auth_token"
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with (
                tempfile.NamedTemporaryFile("w", dir=path.parent) as draft,
                suppress(FileExistsError),
            ):
                print(secrets.token_hex(32), end="", file=draft, flush=True)
                os.link(draft.name, path)
    except OSError:
        return {"RAY_AUTH_TOKEN": _SPARE_TOKEN}
    return {"RAY_AUTH_TOKEN_PATH": str(path)}


@contextmanager
def private_settings(loopback: bool = True) -> Iterator[dict[str, str]]:
    """Keeps Ray on this machine. Gives what to add to the environment of a new node.

    Even with usage statistics off, a head node asks the cloud metadata addresses where it is,
    unless ~/ray_bootstrap_config.yaml exists. So it gets a scratch home that has one. Only a test
    host that has no route out may do without `loopback`.
    """
    # Ray's socket paths go below this folder, and may have about a hundred characters.
    parent = "/tmp" if len(tempfile.gettempdir()) > 12 and os.access("/tmp", os.W_OK) else None
    with (
        Scratch(parent) as scratch,
        _environment(_QUIET | (_LOOPBACK_ONLY if loopback else {}) | _token()),
    ):
        (scratch / "ray_bootstrap_config.yaml").write_text("{}\n")
        home = str(scratch)
        yield {
            "HOME": home,
            "USERPROFILE": home,
            "PYTHONUSERBASE": site.getuserbase(),
            "RAY_TMPDIR": home,
        }


def is_running() -> bool:
    """Whether this process is already connected to a Ray."""
    return bool((ray := sys.modules.get("ray")) and ray.is_initialized())


@contextmanager
def _switched_off(owner: object, *functions: str) -> Iterator[None]:
    before = {name: getattr(owner, name) for name in functions}
    for name in functions:
        setattr(owner, name, lambda *_, **__: None)
    try:
        yield
    finally:
        for name, function in before.items():
            setattr(owner, name, function)


def _init(loopback: bool, **options: Any) -> None:
    import ray
    from ray._private import node, ray_constants, utils
    from ray._raylet import Config  # type: ignore[attr-defined]

    # Ray reads these from the environment on import, which may have happened before we set it.
    Config.initialize("")
    ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False
    ray_constants.ENABLE_RAY_CLUSTER = not loopback
    if loopback:
        options["_node_ip_address"] = LOOPBACK
    # Stopped halfway, Ray leaves processes behind or crashes. So a stop waits, and Ray gets no say.
    ray_constants.RAY_DISABLE_FAILURE_SIGNAL_HANDLER = True
    try:
        with (
            _switched_off(utils, "set_sigterm_handler"),
            _switched_off(node.Node, *_NEEDLESS),
            deferred(),
            sheltering_children(),
            warnings.catch_warnings(action="ignore"),
        ):
            ray.init(log_to_driver=False, logging_level=logging.ERROR, **options)
    except Exception as error:
        doing = (
            "start"
            if options["address"] == "local"
            else f"join the cluster at {options['address']}"
        )
        raise RayTrouble(f"Ray could not {doing}: {error}") from None


def _shut_down() -> None:
    if ray := sys.modules.get("ray"):
        can_wait = "wait_for_processes" in inspect.signature(ray.shutdown).parameters
        ray.shutdown(**({"wait_for_processes": True} if can_wait else {}))


@contextmanager
def private_ray(cores: int | None = None, gpus: int | None = 0) -> Iterator[dict[str, str]]:
    """Runs a Ray on loopback. Gives the environment that its workers restore for strategies."""
    if (left := files_left()) < FEWEST_FILES:  # Its native code would abort this process.
        raise RayTrouble(
            f"Ray could not start: it needs to open {FEWEST_FILES} files, and `ulimit -n` leaves "
            f"{left}."
        )
    restore = {
        "HOME": str(Path.home()),
        "USERPROFILE": str(Path.home()),
        CACHE_VARIABLE: str(cache_folder().parent),
    }
    # Older releases ask for no token by default, which would let in other users of the machine.
    guarded = {"RAY_AUTH_MODE": os.environ.get("RAY_AUTH_MODE", "token")}
    with private_settings() as swapped, _environment(guarded):
        try:
            with _environment(swapped):
                _init(
                    loopback=True,
                    address="local",
                    num_cpus=cores or usable_cpus(),
                    num_gpus=gpus,
                    include_dashboard=False,
                    object_store_memory=200 * 2**20,
                )
            yield restore
        finally:
            _shut_down()


def check_address(address: str) -> str:
    """The host of a cluster's address, if anything listens there. Ray would retry for minutes."""
    if address == "auto":
        return ""
    if address.lower().startswith("ray://"):
        raise InputError(
            "address: Ray Client (ray://) is not supported. Run the command on a node of the "
            "cluster with --address HOST:6379, or through `ray job submit`."
        )
    found = re.fullmatch(r"\[?([^\s/\]]+?)\]?:(\d{1,5})", address)
    if not found or int(found[2]) > 65535:
        raise InputError(
            f"address: {quoted(address)} is not HOST:PORT, as `ray start --head` prints it, or auto"
        )
    try:
        socket.create_connection((found[1], int(found[2])), timeout=5).close()
    except (OSError, UnicodeError) as error:
        raise InputError(f"address: no Ray cluster answers at {address} ({error})") from None
    return found[1]


def _is_loopback(host: str) -> bool:
    return bool(re.fullmatch(r"localhost|::1|127\.[\d.]+", host))


def _is_connected_to(address: str) -> bool:
    if address == "auto":
        return True
    host, _, port = sys.modules["ray"].get_runtime_context().gcs_address.rpartition(":")
    wanted = check_address(address)
    same_host = _is_loopback(wanted) or socket.getaddrinfo(wanted, None)[0][4][0] == host.strip(
        "[]"
    )
    return bool(same_host and address.endswith(f":{port}"))


def cluster_to_join(address: str | None) -> str | None:
    """The address of the cluster to join. None for the caller's Ray, or for one of our own."""
    if is_running():
        if address and not _is_connected_to(address):
            raise InputError(
                f"address: this process is already connected to another Ray than {address}. "
                "Leave the address out to use that one, or call ray.shutdown() first."
            )
        return None
    if address:
        check_address(address)
        return address
    if (inherited := os.environ.get("RAY_ADDRESS")) and "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ:
        return inherited
    if inherited:
        notify(
            "RAY_ADDRESS is set, but this plays on a Ray of its own. To join that cluster, add "
            f"--address {inherited}"
        )
    return None


def _listens_beyond_loopback(address: str) -> bool:
    """Whether a head on this machine was started normally, and so is known by its outer address."""
    from ray._raylet import GcsClient  # type: ignore[attr-defined]

    try:
        nodes = GcsClient(address=address.replace("localhost", LOOPBACK)).get_all_node_info(
            timeout=10
        )
    except Exception as error:
        raise RunError(f"Ray could not join the cluster at {address}: {error}") from None
    return any(not _is_loopback(node.node_manager_address) for node in nodes.values())


@contextmanager
def joined_ray(address: str) -> Iterator[None]:
    """A connection to a running cluster, which goes on running afterwards."""
    with _environment(_QUIET):
        loopback = _is_loopback(check_address(address)) and not _listens_beyond_loopback(address)
    with _environment(_QUIET | (_LOOPBACK_ONLY if loopback else {})):
        try:
            _init(loopback, address=address)
            yield
        finally:
            _shut_down()
