"""Call functions in a fresh process, whose memory, output and crashes are its own."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, Self

import cloudpickle

Progress = Callable[[float], object]

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)
_LOG_LIMIT = 20_000


class StepFailed(Exception):
    """A step raised, crashed or timed out. The message is the reason."""

    def __init__(self, reason: str, log: str = "") -> None:
        super().__init__(reason)
        self.log = log


class InProcess:
    """Runs steps here, and lets their errors through, for a debugger."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    def call(self, function: Callable[..., Any], *arguments: Any, progress: Progress) -> Any:
        return function(*arguments, progress)

    def log(self) -> str:
        """Return what the last call printed."""
        return ""

    def stop(self) -> None:
        """End the process, if there is one. The next call starts another."""


class Worker(InProcess):
    """Runs steps in a child process, which never outlives this one."""

    def __init__(self, threads: int, timeout: float | None, plugin_files: Sequence[Path]) -> None:
        self._threads, self._timeout, self._plugin_files = threads, timeout, plugin_files
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, function: Callable[..., Any], *arguments: Any, progress: Progress) -> Any:
        try:
            job = cloudpickle.dumps((function, arguments))
        except Exception as error:
            raise StepFailed(f"the step cannot be sent to a worker: {error}") from error
        process = self._process or self._start()
        self._log_start = os.fstat(self._output.fileno()).st_size
        try:
            with suppress(OSError):  # it died at once, as the wait will show
                self._connection.send_bytes(job)
            return self._wait(process, progress)
        except StepFailed as failure:
            failure.log = self.log()
            self.stop()
            raise

    def log(self) -> str:
        end = os.fstat(self._output.fileno()).st_size
        start = max(self._log_start, end - _LOG_LIMIT)
        return os.pread(self._output.fileno(), end - start, start).decode(errors="replace")

    def stop(self) -> None:
        if self._process:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._guard.pid, signal.SIGKILL)
            self._guard.communicate()
            self._process.wait()
            self._connection.close()
            self._output.close()
            self._process = None

    def _start(self) -> "subprocess.Popen[bytes]":
        self._output = tempfile.TemporaryFile()  # noqa: SIM115, closed by stop
        self._connection, theirs = Pipe()
        # The guard leads the worker's process group and waits on our end of a pipe. However we
        # die, the pipe closes, and it kills the worker and all that the worker started.
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", "read _; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0
        )
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", "wordbench.engine.serve", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=self._output,
                stderr=self._output,
                pass_fds=[theirs.fileno()],
                process_group=self._guard.pid,
                env=os.environ | dict.fromkeys(_THREAD_VARIABLES, str(self._threads)),
            )
        self._connection.send((sys.path, self._plugin_files))
        return self._process

    def _wait(self, process: "subprocess.Popen[bytes]", progress: Progress) -> Any:
        deadline = time.monotonic() + (self._timeout or float("inf"))
        while time.monotonic() < deadline:
            kind, content = _receive(self._connection, process)
            if kind == "done":
                return content
            if kind == "failed":
                raise StepFailed(content)
            if kind == "progress":
                progress(content)
        raise StepFailed(f"timed out after {self._timeout:g} s")


def _receive(connection: Connection, process: "subprocess.Popen[bytes]") -> tuple[str, Any]:
    with suppress(EOFError, OSError):
        if connection.poll(0.2):
            kind, content = connection.recv()
            return kind, content
        if process.poll() is None:
            return "quiet", None
    code = process.wait()
    if code >= 0:
        return "failed", f"the process exited with status {code}"
    hint = ", probably for lack of memory" if -code == signal.SIGKILL else ""
    return "failed", f"the process was killed by {signal.Signals(-code).name}{hint}"
