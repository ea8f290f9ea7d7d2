"""Peak memory of this process and of those that it starts, and a description of the machine."""

import functools
import gc
import platform
import re
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Self

import psutil

MEGABYTE = 1 << 20
_STATUS = Path("/proc/self/status")
_SAMPLE_SECONDS = 0.1


class PeakMemory:
    """Measures a `with` block.

    Linux keeps an exact high-water mark, which is reset here; `ru_maxrss` would carry over the
    parent's. Other systems, and child processes everywhere, are sampled.
    """

    def __enter__(self) -> Self:
        gc.collect()
        self._process = psutil.Process()
        self._exact = False
        with suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")
            self._exact = True
        self.method = "VmHWM, and children sampled" if self._exact else "sampled"
        self.baseline = self.peak = self._process.memory_info().rss / MEGABYTE
        self._done = threading.Event()
        self._sampler = threading.Thread(target=self._watch, daemon=True)
        self._sampler.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()
        self._sampler.join()
        self._sample()
        if self._exact and (mark := re.search(r"VmHWM:\s*(\d+) kB", _STATUS.read_text())):
            self.peak = max(self.peak, int(mark[1]) / 1024)

    def _watch(self) -> None:
        while not self._done.wait(_SAMPLE_SECONDS):
            self._sample()

    def _sample(self) -> None:
        total = 0
        for process in (self._process, *self._process.children(recursive=True)):
            with suppress(psutil.Error):  # it has just ended
                total += process.memory_info().rss
        self.peak = max(self.peak, total / MEGABYTE)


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
