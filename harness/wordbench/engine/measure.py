"""Peak memory of this process and of those that it starts, and a description of the machine."""

import functools
import gc
import os
import platform
import re
import resource
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Self

import psutil

MEGABYTE = 1 << 20
_STATUS = Path("/proc/self/status")
_SAMPLE_SECONDS = 0.1
_COUNTER_SLACK_MB = 16


class PeakMemory:
    """Measures a `with` block.

    Linux keeps an exact high-water mark, which is reset here; `ru_maxrss` would carry over the
    parent's. Other systems, and child processes everywhere, are sampled.
    """

    def __enter__(self) -> Self:
        gc.collect()
        self._earlier_child = _largest_ended_child()
        self._exact = False
        with suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")
            self._exact = True
        self.method = "VmHWM, and children sampled" if self._exact else "sampled"
        self.baseline = self.peak = psutil.Process().memory_info().rss / MEGABYTE
        self._done = threading.Event()
        self._sampler = threading.Thread(target=self._watch, daemon=True)
        self._sampler.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()
        self._sampler.join()
        self._sample()
        if self._exact and (mark := re.search(r"VmHWM:\s*(\d+) kB", _STATUS.read_text())):
            own, child = int(mark[1]) / 1024, _largest_ended_child()
            self.peak = max(self.peak, own)
            # A program may peak between two samples. Its mark starts at ours, so only a
            # clearly higher one is its own.
            if child > max(own + _COUNTER_SLACK_MB, self._earlier_child):
                self.peak = max(self.peak, self.baseline + child)

    def _watch(self) -> None:
        while not self._done.wait(_SAMPLE_SECONDS):
            self._sample()

    def _sample(self) -> None:
        self.peak = max(self.peak, memory_of(os.getpid()))


def memory_of(pid: int) -> float:
    """Return the resident MB of a process and all that it has started."""
    total = 0
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):  # it has just ended
                total += process.memory_info().rss
    return total / MEGABYTE


def _largest_ended_child() -> float:
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024


class GpuUse:
    """Waits for the GPU at both ends of a `with` block, and finds the peak of torch's tensors."""

    def __init__(self, device: str) -> None:
        self._cuda = import_module("torch").cuda if device == "cuda" else None
        self.figures: dict[str, float] = {}

    def __enter__(self) -> Self:
        if self._cuda:
            self._cuda.synchronize()
            self._cuda.reset_peak_memory_stats()
        return self

    def __exit__(self, error: object, *details: object) -> None:
        if self._cuda and not error:
            self._cuda.synchronize()
            self.figures = {"peak_gpu_mb": self._cuda.max_memory_allocated() / MEGABYTE}


@functools.cache
def describe_machine(device: str = "cpu") -> dict[str, str]:
    """Times are comparable only between equal values of `machine`."""
    processor = platform.machine()
    with suppress(OSError):
        about = Path("/proc/cpuinfo").read_text()
        found = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)$", about, re.MULTILINE))
        if len(found) == 3:
            processor = (
                f"{found['model name']} (family {found['cpu family']}, model {found['model']})"
            )
    if device == "cuda":
        processor += f" with {import_module('torch').cuda.get_device_name()}"
    memory = round(psutil.virtual_memory().total / (1 << 30))
    return {
        "machine": f"{processor}, {psutil.cpu_count()} cores, {memory} GB, {platform.system()}",
        "host": platform.node(),
        "python": platform.python_version(),
    }
