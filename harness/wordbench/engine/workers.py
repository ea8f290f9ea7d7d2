"""Call functions in a process of their own, here or on another host, under a time limit."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

import cloudpickle

from wordbench.engine.processes import Status

Progress = Callable[[float], object]
Watch = Callable[[float], object]
"""Told a running step's memory in MB, several times a second. It may raise, to end the step."""


class StepFailed(Exception):
    """A step raised, crashed or timed out. The message is the reason."""

    def __init__(self, reason: str, log: str = "") -> None:
        super().__init__(reason)
        self.log = log


class Withdrawn(Exception):
    """A step was ended through no fault of its own, and nothing of it is recorded."""


class Child(Protocol):
    def send(self, call: bytes) -> None: ...
    def wait(self) -> Status: ...
    def stop(self) -> None: ...


class InProcess:
    """Runs steps here, and lets their errors through, for a debugger."""

    log = ""
    """What the last call printed."""

    def call(self, function: Callable[..., Any], *arguments: Any, progress: Progress) -> Any:
        return function(*arguments, progress)

    def stop(self) -> None:
        """End the process, if there is one. The next call starts another."""


class Worker(InProcess):
    def __init__(
        self,
        start: Callable[[], Child],
        timeout: float | None = None,
        watch: Watch = lambda memory: None,
    ) -> None:
        self._start, self._timeout, self._watch = start, timeout, watch
        self._child: Child | None = None

    def call(self, function: Callable[..., Any], *arguments: Any, progress: Progress) -> Any:
        try:
            call = cloudpickle.dumps((function, arguments))
        except Exception as error:
            raise StepFailed(f"the step cannot be sent to a worker: {error}") from error
        self._watch(0)
        self._child = self._child or self._start()
        self._child.send(call)
        try:
            return self._wait(self._child, progress)
        except (StepFailed, Withdrawn) as error:
            if isinstance(error, StepFailed):
                error.log = self.log
            with suppress(Withdrawn):  # its host is gone, which the first error may say already
                self.stop()
            raise

    def stop(self) -> None:
        child, self._child = self._child, None
        if child:
            child.stop()

    def _wait(self, child: Child, progress: Progress) -> Any:
        deadline = time.monotonic() + (self._timeout or float("inf"))
        while True:
            status = child.wait()
            self.log = status.log
            if status.state == "done":
                return status.content
            if status.state == "failed":
                raise StepFailed(status.content)
            if time.monotonic() > deadline:
                raise StepFailed(f"timed out after {self._timeout:g} s")
            if status.content is not None:
                progress(status.content)
            self._watch(status.memory_mb)
