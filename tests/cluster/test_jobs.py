"""Ray's job server and its autoscaler, on the loopback of a host with no route out."""

import json
from pathlib import Path

import tourney
from tests.support.hosts import hosts
from tests.support.plugins import RANDOM, plugin
from tests.support.processes import wait_for

HEAD = ["--head", "--port=6379", "--node-ip-address=127.0.0.1"]


def test_a_job_with_a_working_folder_plays_on_its_cluster(run):
    file = plugin("work/a.py", f"assert os.environ['HOME'] == os.environ['TMPDIR']\n{RANDOM}")
    with hosts(1, loopback=True) as (host,):
        host.start_ray(*HEAD, "--num-cpus=2", "--dashboard-host=127.0.0.1")
        words = [
            "run",
            "-s",
            "a.py",
            "-s",
            "hoarder",
            "--games",
            200,
            "--rounds",
            2,
            "--seed",
            0,
            "--strict",
            "--out",
            Path("r").resolve(),
        ]
        shown = host.run(
            "ray",
            "job",
            "submit",
            "--address=http://127.0.0.1:8265",
            "--working-dir=work",
            "--",
            "tourney",
            *words,
        )
        assert "succeeded" in shown
        assert len(list(host.home.glob("ray/session_2*"))) == 1
        assert any(
            "TourneyWorker" in log.read_text()
            for log in host.home.glob("ray/session_2*/logs/worker-*.err")
        )
    assert tourney.load("r").rounds.equals(run(plugin(file), "hoarder", games=200).rounds)


def test_a_head_with_no_cpu_grows_to_the_workers_that_are_asked_for():
    node = {"node_config": {}, "min_workers": 0}
    config = {
        "cluster_name": "fake",
        "max_workers": 6,
        "provider": {
            "type": "fake_multinode",
            "use_node_id_as_ip": True,
            "disable_node_updaters": True,
            "disable_launch_config_check": True,
        },
        "available_node_types": {
            "ray.head.default": node | {"resources": {"CPU": 0}, "max_workers": 0},
            "small": node
            | {
                "resources": {"CPU": 1, "object_store_memory": 100_000_000},
                "max_workers": 6,
            },
        },
        "head_node_type": "ray.head.default",
        "upscaling_speed": 10,
        "idle_timeout_minutes": 5,
        "auth": {},
        **{name: {} for name in ("docker", "file_mounts")},
        **{
            f"{name}_commands": []
            for name in (
                "initialization",
                "setup",
                "head_setup",
                "worker_setup",
                "head_start_ray",
                "worker_start_ray",
            )
        },
        **{name: [] for name in ("cluster_synced_files", "rsync_exclude", "rsync_filter")},
        "file_mounts_sync_continuously": False,
    }
    Path("fake.yaml").write_text(json.dumps(config))
    Path("marks").mkdir()
    file = plugin(
        "a.py", f"Path({str(Path('marks').resolve())!r}, str(os.getppid())).touch()\n{RANDOM}"
    )
    with hosts(1, loopback=True) as (host,):
        fake = {
            "RAY_FAKE_CLUSTER": "1",
            "AUTOSCALER_UPDATE_INTERVAL_S": "1",
            "RAY_enable_autoscaler_v2": "0",
        }
        head = host.start_ray(
            *HEAD,
            "--num-cpus=0",
            "--include-dashboard=false",
            f"--autoscaling-config={Path('fake.yaml').resolve()}",
            **fake,
        )
        command = host.start(
            "tourney",
            "run",
            "-s",
            file,
            "--games",
            10**9,
            "--workers",
            3,
            "--worker-cpus",
            0.75,
            "--address",
            "127.0.0.1:6379",
        )
        wait_for(
            lambda: len(list(Path("marks").iterdir())) == 3 or command.process.poll() is not None
        )
        assert command.process.poll() is None, command.output
        assert "Waiting for the cluster to add a node" in command.output
        assert sum(process.name() == "raylet" for process in head.family()) == 1 + 3
