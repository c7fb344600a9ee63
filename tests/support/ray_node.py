"""Runs one more node for a cluster on loopback: python ray_node.py ADDRESS

`ray start --address` declines to run under the setting that keeps Ray on loopback, so this starts
the node through the classes that Ray's own test clusters use, with that setting in force.
"""

import signal
import sys

from ray._private.node import Node
from ray._private.parameter import RayParams

if __name__ == "__main__":
    address = sys.argv[1]
    ports = {
        "node_manager_port": 0,
        "min_worker_port": 0,
        "max_worker_port": 0,
        "dashboard_agent_listen_port": None,
    }
    resources = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 100_000_000}
    where = {"gcs_address": address, "node_ip_address": address.partition(":")[0]}
    node = Node(RayParams(include_log_monitor=False, **where, **ports, **resources), head=False)
    print("Ray runtime started")
    signal.pause()
