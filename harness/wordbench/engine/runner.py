"""Run a plan against a store: do the steps that are missing, and turn failures into outcomes."""

import functools
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from wordbench.engine import steps
from wordbench.engine.cells import Cell, Evaluation, Preparation, Training
from wordbench.engine.dispatch import Dispatcher, Job, Place
from wordbench.engine.edits import PluginSources
from wordbench.engine.locks import in_use
from wordbench.engine.processes import Launch, Process
from wordbench.engine.progress import Display
from wordbench.engine.remote import Acquaintance, RemoteSite
from wordbench.engine.resolve import label
from wordbench.engine.sites import Site
from wordbench.engine.store import MODEL_FILE, Store, write_step
from wordbench.engine.workers import InProcess, Progress, StepFailed, Worker
from wordbench.executors.contract import Executor, Local
from wordbench.files import build_once, locked, replacing
from wordbench.results import TRAINING_FAILED, Outcome, Results


def prepare_all(preparations: Iterable[Preparation], display: Display) -> None:
    for step in {each.key: each for each in preparations}.values():
        if not steps.prepared_folder(step).exists():
            with display.step(f"prepare {step.label}"):
                steps.prepare(step)
        with suppress(OSError):
            os.utime(steps.prepared_folder(step))  # pruning goes by the last use


def title(step: Training) -> str:
    data = f" on {step.data.label}" if step.data else ""
    return f"{label(step.trainer)}{data}, seed {step.settings.seed}"


@dataclass
class Runner:
    store: Store
    display: Display
    plugin_files: Mapping[str, Path] = field(default_factory=dict)
    timeout: float | None = None
    debug: bool = False
    executor: Executor = field(default_factory=Local)

    def __post_init__(self) -> None:
        self._hosts: dict[str, Acquaintance] = defaultdict(Acquaintance)
        self._faults: dict[str, Outcome] = {}
        self._sources = PluginSources([])

    def run(self, cells: Sequence[Cell], suite: dict[str, Any] | None = None) -> Results:
        with in_use(self.store.folder), redirect_stdout(sys.stderr):
            unfinished = [cell for cell in cells if not self._finished(cell)]
            self._sources = PluginSources(type(o) for cell in unfinished for o in cell.owners())
            # All data first: a bad file should stop the run before hours are spent.
            prepare_all((step for cell in unfinished for step in cell.preparations()), self.display)
            planned = (step for cell in unfinished for step in cell.steps())
            self._faults = steps.check(planned, forgiving=not self.debug)
            asked = [labels for cell in cells for labels in cell.labels()]
            run = self.store.record_run(asked, suite or {})
            jobs = [Job(cell, f"[{n}/{len(unfinished)}] ") for n, cell in enumerate(unfinished, 1)]
            if self.debug:
                for job in jobs:
                    self._run_cell(job, Site(InProcess(), self.store))
            elif jobs:
                Dispatcher(self.executor, self._run_at, self._give_up).run(jobs)
            return self.store.results([run])

    def train(self, step: Training) -> Outcome | None:
        """Make sure that the store has the model. Returns the failure, if there is one."""
        start = functools.partial(Process, Launch(step.settings.threads, self.plugin_files))
        with closing(Site(Worker(start), self.store)) as site:
            return self._provide_model(step, site, "")

    def _finished(self, cell: Cell) -> bool:
        return all(self.store.has(step.key) for step in cell.steps())

    def _run_at(self, job: Job, place: Place) -> None:
        if self._finished(job.cell):  # another run has done it meanwhile
            return
        threads, host = job.cell.training.settings.threads, place.host
        launch = Launch(threads, self.plugin_files, place.cpus, place.weighed)
        supervise = functools.partial(Worker, timeout=self.timeout, watch=place.watch)
        if host.call:
            site: Site = RemoteSite(host, self._hosts[host.name], launch, supervise, self.store)
        else:
            site = Site(supervise(functools.partial(Process, launch)), self.store)
        self._run_cell(job, site)

    def _run_cell(self, job: Job, site: Site) -> None:
        training = job.cell.training
        with closing(site):
            site.open(job.cell)
            if failure := self._provide_model(training, site, job.prefix):
                self._fail_tasks(job.cell, failure)
                return
            for step in job.cell.evaluations.values():
                work = functools.partial(self._evaluate, step, training, site)
                if not self.store.has(step.key):
                    self._attempt(site, step, f"{job.prefix}  {label(step.task)}", work)

    def _give_up(self, cell: Cell, reason: str) -> None:
        failure = Outcome(failed=True, reason=reason)
        if self.store.has(cell.training.key):
            for key in cell.evaluations:
                self.store.record_failure(key, failure)
        else:
            self.store.record_failure(cell.training.key, failure)
            self._fail_tasks(cell, failure)

    def _fail_tasks(self, cell: Cell, failure: Outcome) -> None:
        reason = f"{TRAINING_FAILED}: {failure.reason}"
        for key in cell.evaluations:
            self.store.record_failure(key, replace(failure, reason=reason, log=""))

    def _provide_model(self, step: Training, site: Site, prefix: str) -> Outcome | None:
        if self.store.has_model(step.key):
            return None
        for name, needed in step.inputs.items():
            if isinstance(needed, Training) and (
                failure := self._provide_model(needed, site, prefix)
            ):
                failure = replace(failure, reason=f"its input {name} failed: {failure.reason}")
                self.store.record_failure(step.key, failure)
                return failure
        work = functools.partial(self._train, step, site)
        return self._attempt(site, step, f"{prefix}train {title(step)}", work)

    def _attempt(
        self, site: Site, step: Training | Evaluation, name: str, work: Callable[[Progress], None]
    ) -> Outcome | None:
        try:
            with self.display.step(name) as progress:
                self._sources.check(type(step.owner))
                if fault := self._faults.get(step.recipe):
                    raise StepFailed(fault.reason, fault.log)
                work(progress)
        except StepFailed as error:
            failure = Outcome(
                failed=True, reason=str(error), log=error.log, provenance=site.machine
            )
            self.store.record_failure(step.key, failure)
            return failure
        return None

    def _train(self, step: Training, site: Site, progress: Progress) -> None:
        def build(folder: Path) -> None:
            write_step(folder, site.train(step, folder / MODEL_FILE, progress), {})

        folder = build_once(self.store.step_folder(step.key), build)
        with locked(folder):
            if not self.store.has_model(step.key):  # it was pruned, and its figures kept
                with replacing(folder / MODEL_FILE) as draft:
                    site.train(step, draft, progress)

    def _evaluate(self, step: Evaluation, of: Training, site: Site, progress: Progress) -> None:
        build_once(
            self.store.step_folder(step.key),
            lambda folder: write_step(folder, *site.evaluate(step, of, progress)),
        )
