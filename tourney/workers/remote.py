"""The code that Ray carries to a node.

It is defined inside functions, so that it travels by value and can say what is wrong on a node that
lacks this package. It must use no other name from this package or this module.
"""

from typing import Any


def worker_class() -> Any:
    class TourneyWorker:
        def start(
            self, version: str, play_version: int, environment: dict[str, str]
        ) -> tuple[str, str] | str:
            """The node and the clock file, or else what is wrong."""
            import os
            import tempfile
            from pathlib import Path

            import ray

            os.environ.update(environment)
            node: Any = ray._private.worker.global_worker.node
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
            self.worker = Worker(
                Path(tempfile.mkdtemp(prefix="tourney-", dir=node.get_session_dir_path()))
            )
            self.job = None
            return ray.get_runtime_context().get_node_id(), str(self.worker.clock_file)

        def play(self, job: list[Any], start: int, stop: int) -> Any:
            """A Batch, or else what is wrong. The job is a reference in a list, to be fetched only
            once.
            """
            import os

            import ray

            from tourney.errors import InputError

            try:
                if self.job != job[0]:
                    self.worker.take(ray.get(job[0]))
                    self.job = job[0]
                return self.worker.play(range(start, stop))
            except InputError as error:
                return f"on {self.node}: {error}"
            except KeyboardInterrupt:
                os._exit(1)  # The driver finds out from the clock whose move it was.

    return TourneyWorker


def clock_reader() -> Any:
    def read_clock(path: str) -> tuple[float | None, int, int]:
        """For how long the move in progress has run, if there is one, and its seat and game."""
        import struct
        import time
        from pathlib import Path

        now = time.perf_counter()
        began, seat, game = struct.unpack("3d", Path(path).read_bytes())
        return now - began if began else None, int(seat), int(game)

    return read_clock
