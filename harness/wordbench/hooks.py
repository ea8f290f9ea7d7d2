"""The hooks that a plugin may implement. Each calls `register` once for everything it offers."""

from collections.abc import Callable
from typing import Any

import pluggy

API_VERSION = 1
"""A plugin module may set `WORDBENCH_API` to the version that it was written for."""

hookspec = pluggy.HookspecMarker("wordbench")
hookimpl = pluggy.HookimplMarker("wordbench")

Register = Callable[[Any], None]


@hookspec
def register_trainers(register: Register) -> None:
    """Register subclasses of `Trainer`."""


@hookspec
def register_tasks(register: Register) -> None:
    """Register subclasses of `Task`."""


@hookspec
def register_datasets(register: Register) -> None:
    """Register subclasses of `Dataset`."""


@hookspec
def register_suites(register: Register) -> None:
    """Register the paths of suite files. A suite is named after its file."""


@hookspec
def register_formats(register: Register) -> None:
    """Register subclasses of `ReportFormat`."""


@hookspec
def register_executors(register: Register) -> None:
    """Register subclasses of `Executor`."""
