"""A child process that runs what it is sent. Its memory, output and crashes are its own."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any, Literal

from wordbench.engine.measure import memory_of

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)
_LOG_LIMIT = 20_000


@dataclass(frozen=True)
class Launch:
    """How to start a process."""

    threads: int
    plugins: Mapping[str, Path] = field(default_factory=dict)
    """Plugin files, under their modules' names."""
    cpus: Sequence[int] = ()
    weighed: bool = False
    """Whether to report its memory, which takes a little time from what is being timed."""


@dataclass(frozen=True)
class Status:
    """How a call stands. `content` is its progress if any, its result, or why it failed."""

    state: Literal["running", "done", "failed"]
    content: Any
    log: str = ""
    memory_mb: float = 0


class Process:
    """It never outlives this process, and nor does anything that it starts."""

    def __init__(self, launch: Launch) -> None:
        self._weighed = launch.weighed
        self._output = tempfile.TemporaryFile()  # noqa: SIM115, closed by stop
        self._connection, theirs = Pipe()
        # The guard leads the child's process group and waits on our end of a pipe. However we
        # die, the pipe closes, and it kills the child and all that the child started.
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", "read _; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0
        )
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "wordbench.engine.serve", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[theirs.fileno()],
                process_group=self._guard.pid,
                env=os.environ | dict.fromkeys(_THREAD_VARIABLES, str(launch.threads)),
            )
            self._connection.send((sys.path, dict(launch.plugins), list(launch.cpus)))

    def send(self, call: bytes) -> None:
        self._log_start = os.fstat(self._output.fileno()).st_size
        with suppress(OSError):  # it died at once, as the wait will show
            self._connection.send_bytes(call)

    def wait(self, seconds: float = 0.2) -> Status:
        """Return when the call ends, or after `seconds`."""
        deadline, share = time.monotonic() + seconds, None
        try:
            while (left := deadline - time.monotonic()) > 0 and self._connection.poll(left):
                state, content = self._connection.recv()
                if state != "running":
                    return Status(state, content, self._log())
                share = content
        except (EOFError, OSError):
            self._child.wait()
        if (code := self._child.poll()) is not None:
            return Status("failed", _describe_exit(code), self._log())
        memory = memory_of(self._child.pid) if self._weighed else 0
        return Status("running", share, self._log(), memory)

    def stop(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._guard.pid, signal.SIGKILL)
        self._guard.communicate()
        self._child.kill()  # in case it has left the group
        self._child.wait()
        self._connection.close()
        self._output.close()

    def _log(self) -> str:
        end = os.fstat(self._output.fileno()).st_size
        start = max(self._log_start, end - _LOG_LIMIT)
        return os.pread(self._output.fileno(), end - start, start).decode(errors="replace")


def _describe_exit(code: int) -> str:
    if code >= 0:
        return f"the process exited with status {code}"
    hint = ", probably for lack of memory" if -code == signal.SIGKILL else ""
    return f"the process was killed by {signal.Signals(-code).name}{hint}"
