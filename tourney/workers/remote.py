"""The code that Ray carries to a node.

It is defined inside functions, so that it travels by value and can say what is wrong on a node that
lacks this package. It must use no other name from this package or this module.
"""

from typing import Any


def worker_class() -> Any:
    class TourneyWorker:
        def start(
            self,
            version: str,
            play_version: int,
            environment: dict[str, str],
            home: str,
            isolation: Any,
        ) -> tuple[str] | str:
            """The node, or else what is wrong."""
            import gc
            import os
            from pathlib import Path

            import ray

            gc.set_threshold(10_000)  # Loading makes many objects, and no garbage.
            os.environ.update(environment)
            node: Any = ray._private.worker.global_worker.node  # No public call gives its folder.
            self.node = f"the Ray node at {node.node_ip_address}"
            remedy = f"Install rummy-tourney {version} in the Python that runs Ray on every node."
            try:
                import tourney

                if tourney.__version__ != version:
                    return f"{self.node} has rummy-tourney {tourney.__version__}. {remedy}"
                from tourney.tournament.manifest import PLAY_VERSION
                from tourney.workers.worker import Worker
            except (ImportError, AttributeError) as error:
                return f"{self.node} cannot import rummy-tourney ({error}). {remedy}"
            if play_version != PLAY_VERSION:
                return (
                    f"{self.node} has another build of rummy-tourney, which plays other games. "
                    f"{remedy}"
                )
            scratch = Path(node.get_session_dir_path(), home)
            scratch.mkdir(exist_ok=True)
            self.worker = Worker(scratch, isolation)
            self.assignment = None
            return (ray.get_runtime_context().get_node_id(),)

        def play(self, assignment: list[Any], start: int, stop: int, seconds: float) -> Any:
            """A Batch, or else what is wrong.

            The assignment is a reference, to be fetched only once.
            """
            import os

            import ray

            from tourney.errors import TourneyError
            from tourney.machine import shortages

            try:
                with shortages():
                    if self.assignment != assignment[0]:
                        bare, bundles = ray.get(assignment[0])
                        self.worker.take(bare, bundles, lambda folder: ray.get(bundles[folder]))
                        self.assignment = assignment[0]
                    return self.worker.play(range(start, stop), seconds)
            except TourneyError as error:
                return f"on {self.node}: {error}"
            except KeyboardInterrupt:
                os._exit(1)  # The driver plays its blocks again.

    return TourneyWorker


def clearing_task() -> Any:
    """A task that deletes the workers' scratch folders on a node."""

    def clear(home: str) -> None:
        import shutil
        from pathlib import Path

        import ray

        node: Any = ray._private.worker.global_worker.node
        shutil.rmtree(Path(node.get_session_dir_path(), home), ignore_errors=True)

    return clear
