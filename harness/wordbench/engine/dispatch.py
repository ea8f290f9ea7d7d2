"""Share cells out among hosts, so that no two share a core and all fit in memory."""

import functools
import threading
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from wordbench.engine.cells import Cell
from wordbench.engine.remote import Lost, Unfit
from wordbench.engine.workers import StepFailed, Watch, Withdrawn
from wordbench.errors import InputWarning
from wordbench.executors.contract import Executor, Host

_MOST_LOSSES = 3  # or a cell that kills its host would go on to kill them all
_STOP_SECONDS = 5


@dataclass(eq=False)
class Job:
    cell: Cell
    prefix: str
    refusals: dict[str, str] = field(default_factory=dict)
    losses: int = 0


@dataclass(frozen=True)
class Place:
    """What a cell is given to run."""

    host: Host
    cpus: Sequence[int]
    watch: Watch
    weighed: bool


@dataclass(eq=False)
class _Running:
    job: Job
    host: Host
    slots: list[int]
    memory_mb: float = 0
    thread: threading.Thread = field(init=False)


class Dispatcher:
    """Starts cells in order, each when a host has the cores and, as far as is known, the memory.

    A cell's need is what its recipe has been seen to take. If cells outgrow their host all the
    same, the youngest is ended, and waits for room.
    """

    def __init__(
        self,
        executor: Executor,
        work: Callable[[Job, Place], None],
        fail: Callable[[Cell, str], None],
    ) -> None:
        self._executor, self._work, self._fail = executor, work, fail
        self._limit = executor.jobs or (1 if executor.is_local else float("inf"))
        self._waiting: deque[Job] = deque()
        self._running: list[_Running] = []
        self._ended: SimpleQueue[tuple[_Running, BaseException | None]] = SimpleQueue()
        self._needs: dict[str, float] = {}
        self._stopping = threading.Event()

    def run(self, jobs: Sequence[Job]) -> None:
        self._waiting.extend(jobs)
        with closing(self._executor.hosts()) as listings:
            try:
                while True:
                    if self._waiting:
                        self._start_what_fits(next(listings))
                    if not (self._waiting or self._running):
                        break
                    with suppress(Empty):
                        self._settle(*self._ended.get(timeout=0.5))  # or look for new hosts
            finally:
                self._stopping.set()
                for each in self._running:
                    each.thread.join(_STOP_SECONDS)

    def _start_what_fits(self, hosts: Sequence[Host]) -> None:
        while hosts and self._waiting and len(self._running) < self._limit:
            job = self._waiting[0]
            willing = [host for host in hosts if host.name not in job.refusals]
            if not willing:
                self._fail(self._waiting.popleft().cell, job.refusals[hosts[0].name])
                continue
            threads = job.cell.training.settings.threads
            large = [host for host in willing if host.cores >= threads]
            by_load = sorted(large or willing, key=lambda host: len(self._on(host)))
            if not any(self._start_on(host, job) for host in by_load):
                return
            if not large:
                _warn(f"no host has {threads} cores, so a cell's threads share fewer")

    def _start_on(self, host: Host, job: Job) -> bool:
        others, settings = self._on(host), job.cell.training.settings
        share = host.cores // int(self._limit) if host.cpus and self._executor.is_local else 1
        wanted = min(max(settings.threads, share), host.cores)
        free = sorted(set(range(host.cores)).difference(*(each.slots for each in others)))
        trainings = [each.job.cell.training for each in others] + [job.cell.training]
        memory = sum(self._needs.get(each.recipe, 0) for each in trainings)
        on_gpu = sum(each.settings.device == "cuda" for each in trainings)
        if others and (len(free) < wanted or memory > self._budget(host) or on_gpu > 1):
            return False
        running = _Running(self._waiting.popleft(), host, free[:wanted])
        # A daemon, so that one which waits for another run's lock cannot hold up Ctrl-C.
        running.thread = threading.Thread(target=self._attend, args=[running], daemon=True)
        running.thread.start()
        self._running.append(running)
        return True

    def _attend(self, running: _Running) -> None:
        host = running.host
        cpus = [host.cpus[slot] for slot in running.slots] if host.cpus else []
        weighed = self._limit > 1 or self._executor.memory is not None
        place = Place(host, cpus, functools.partial(self._watch, running), weighed)
        try:
            self._work(running.job, place)
        except BaseException as error:
            self._ended.put((running, error))
        else:
            self._ended.put((running, None))

    def _watch(self, running: _Running, memory_mb: float) -> None:
        if self._stopping.is_set():
            raise Withdrawn("interrupted")
        running.memory_mb, recipe = memory_mb, running.job.cell.training.recipe
        self._needs[recipe] = max(self._needs.get(recipe, 0), memory_mb)
        if memory_mb > (self._executor.memory_mb or memory_mb):
            running.memory_mb = 0
            budget = self._executor.memory
            raise StepFailed(f"out of memory: it reached {memory_mb:.0f} MB of {budget} allowed")
        busy = [each for each in self._on(running.host) if each.memory_mb]
        if running in busy[1:][-1:] and sum(e.memory_mb for e in busy) > self._budget(running.host):
            raise Withdrawn("put off until there is memory for it")

    def _settle(self, running: _Running, error: BaseException | None) -> None:
        self._running.remove(running)
        job = running.job
        if error is None:
            return
        if not isinstance(error, Withdrawn):
            raise error
        if isinstance(error, Unfit):
            job.refusals[running.host.name] = str(error)
            _warn(str(error))
        job.losses += isinstance(error, Lost)
        if job.losses < _MOST_LOSSES:
            self._waiting.appendleft(job)
        else:
            self._fail(job.cell, f"{error}, and two hosts before it")

    def _on(self, host: Host) -> list[_Running]:
        return [each for each in list(self._running) if each.host.name == host.name]

    def _budget(self, host: Host) -> float:
        return self._executor.memory_mb or host.memory_mb


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=1)
