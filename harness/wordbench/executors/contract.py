"""An executor says which hosts there are. The harness shares the cells out among them."""

import itertools
import re
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import field_validator

from wordbench.contracts import Component, option
from wordbench.devices import available_cores

_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?([MGT])(?:i?B)?", re.IGNORECASE)


@dataclass(frozen=True)
class Host:
    """A place where cells can run."""

    name: str
    cores: int
    call: Callable[[Callable[[], Any]], Any] | None = None
    """Runs a picklable function there, always in the same process, and returns its result.
    Any error means that the host is lost. None is this process, with its store and its cache."""
    memory_mb: float = float("inf")
    """Cells run side by side only while they fit in this."""
    cpus: Sequence[int] = ()
    """The numbers of its cores, if cells are to be pinned to them."""

    @classmethod
    def this_machine(cls) -> "Host":
        return cls("this machine", available_cores(), None, _free_memory_mb(), _cpus())


Hosts = Generator[Sequence[Host], None, None]


class Executor(Component):
    """Provides the hosts that cells run on."""

    jobs: int | None = option(None, "Cells that may run at once", ge=1, le=10_000)
    memory: str | None = option(None, "What the cells on one host may take together, as in 8GB")

    @field_validator("memory")
    @classmethod
    def _has_a_unit(cls, memory: str | None) -> str | None:
        if memory is not None and not ((size := _SIZE.fullmatch(memory)) and float(size[1])):
            raise ValueError("should be a size such as 500MB or 8GB")
        return memory

    @property
    def memory_mb(self) -> float | None:
        size = _SIZE.fullmatch(self.memory or "")
        return size and float(size[1]) * (1 << 10 * "MGT".index(size[2].upper()))

    @property
    def is_local(self) -> bool:
        """Whether this machine's cores and GPU tell what the hosts have."""
        return False

    def hosts(self) -> Hosts:
        """Yield the hosts that are there now, again and again. It is closed when the run ends."""
        raise NotImplementedError


class Local(Executor):
    """Runs cells on this machine, one at a time unless `jobs` says otherwise."""

    name = "local"

    @property
    def is_local(self) -> bool:
        return True

    def hosts(self) -> Hosts:
        yield from itertools.repeat([Host.this_machine()])


def _cpus() -> list[int]:
    """List our cores with the threads of each together, so that a share takes whole cores."""
    import psutil

    def core_of(cpu: int) -> str:
        with suppress(OSError):
            return Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/core_cpus_list").read_text()
        return ""

    return sorted(getattr(psutil.Process(), "cpu_affinity", list)(), key=core_of)


def _free_memory_mb() -> float:
    import psutil

    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # a container's limit, or the word "max"
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free / (1 << 20)
