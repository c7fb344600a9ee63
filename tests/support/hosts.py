"""Hosts made of network namespaces, on a bridge with no route out."""

import shutil
import subprocess
import sys
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.support.processes import started, wait_for
from tourney.jit import CACHE_VARIABLE, cache_folder
from tourney.workers.private_ray import private_settings

BIN = Path(sys.executable).parent


def ip(*words):
    subprocess.run(["ip", *words], check=True, capture_output=True)


class Host:
    """It has its own address, home and temporary folder."""

    def __init__(self, stack, switch, number, loopback):
        self._stack, self._switch, self._port = stack, switch, f"port{number}"
        self.name, self.address, self.running = f"{switch}-{number}", f"10.77.0.{number}", []
        ip("netns", "add", self.name)
        stack.callback(ip, "netns", "delete", self.name)
        ip(
            "-n",
            switch,
            "link",
            "add",
            self._port,
            "type",
            "veth",
            "peer",
            "eth0",
            "netns",
            self.name,
        )
        ip("-n", switch, "link", "set", self._port, "master", "bridge", "up")
        ip("-n", self.name, "address", "add", f"{self.address}/24", "dev", "eth0")
        for device in ("lo", "eth0"):
            ip("-n", self.name, "link", "set", device, "up")
        private = stack.enter_context(private_settings(loopback))
        self.home = Path(private["HOME"])
        self.environment = private | {
            "TMPDIR": private["HOME"],
            "PATH": f"{BIN}:/usr/bin:/bin:/usr/sbin:/sbin",
            "PYTHONUNBUFFERED": "1",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN_PATH": str(self.home / ".ray/auth_token"),
            CACHE_VARIABLE: str(cache_folder().parent),
            **{
                name: ""
                for proxy in ("http_proxy", "https_proxy")
                for name in (proxy, proxy.upper())
            },
        }

    def start(self, *words, **environment):
        command = [shutil.which("ip"), "netns", "exec", self.name]
        self.running.append(
            self._stack.enter_context(
                started(*words, command=command, **self.environment | environment)
            )
        )
        return self.running[-1]

    def run(self, *words, **environment):
        command = self.start(*words, **environment)
        assert command.process.wait(240) == 0, command.output
        return command.output

    def start_ray(self, *words, **environment):
        usual = ["--block", "--disable-usage-stats", "--object-store-memory=100000000"]
        node = self.start("ray", "start", *usual, *words, **environment)
        wait_for(lambda: "Ray runtime started" in node.output or node.process.poll() is not None)
        assert node.process.poll() is None, node.output
        return node

    def plug(self, state):
        ip("-n", self._switch, "link", "set", self._port, state)

    def power_off(self):
        for command in self.running:
            command.kill_all()


@contextmanager
def hosts(count, loopback=False):
    """With a token that the first has made, as the manual says."""
    switch = f"tourney-{uuid.uuid4().hex[:6]}"
    try:
        ip("netns", "add", switch)
    except (OSError, subprocess.CalledProcessError) as error:
        pytest.skip(f"network namespaces need root and iproute2: {error}")
    with ExitStack() as stack:
        stack.callback(ip, "netns", "delete", switch)
        ip("-n", switch, "link", "add", "bridge", "up", "type", "bridge")
        first, *others = made = [
            Host(stack, switch, number + 1, loopback) for number in range(count)
        ]
        first.run("env", "-u", "RAY_AUTH_TOKEN_PATH", "ray", "get-auth-token", "--generate")
        for other in others:
            shutil.copytree(first.home / ".ray", other.home / ".ray")
        yield made
