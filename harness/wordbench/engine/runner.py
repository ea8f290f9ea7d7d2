"""Run a plan against a store: do the steps that are missing, and turn failures into outcomes."""

import functools
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wordbench.engine import steps
from wordbench.engine.measure import describe_machine
from wordbench.engine.plan import Cell, Evaluation, Preparation, Training
from wordbench.engine.progress import Display
from wordbench.engine.resolve import label
from wordbench.engine.store import MODEL_FILE, Store, write_step
from wordbench.engine.workers import InProcess, Progress, StepFailed, Worker
from wordbench.files import build_once
from wordbench.results import Outcome, Results


def prepare_all(preparations: Iterable[Preparation], display: Display) -> None:
    for step in {each.key: each for each in preparations}.values():
        if not steps.prepared_folder(step).exists():
            with display.step(f"prepare {step.label}"):
                steps.prepare(step)


def title(step: Training) -> str:
    data = f" on {step.data.label}" if step.data else ""
    return f"{label(step.trainer)}{data}, seed {step.settings.seed}"


@dataclass
class Runner:
    store: Store
    display: Display
    plugin_files: Sequence[Path] = ()
    timeout: float | None = None
    debug: bool = False

    def run(self, cells: Sequence[Cell], suite: dict[str, Any] | None = None) -> Results:
        unfinished = [cell for cell in cells if not self._finished(cell)]
        with redirect_stdout(sys.stderr):
            # All data first: a bad file should stop the run before hours are spent.
            prepare_all((step for cell in unfinished for step in cell.preparations()), self.display)
            for training in {cell.training.recipe: cell.training for cell in unfinished}.values():
                steps.check(training)
            tasks = (step for cell in unfinished for step in cell.evaluations.values())
            for evaluation in {step.identity: step for step in tasks}.values():
                steps.check(evaluation)
            asked = [labels for cell in cells for labels in cell.labels()]
            run = self.store.record_run(asked, suite or {})
            for number, cell in enumerate(unfinished, 1):
                self.run_cell(cell, f"[{number}/{len(unfinished)}] ")
        return self.store.results([run])

    def run_cell(self, cell: Cell, prefix: str = "") -> None:
        training = cell.training
        if failure := self.train(training, prefix):
            for key in cell.evaluations:
                reason = f"training failed: {failure.reason}"
                self.store.record_failure(key, replace(failure, reason=reason, log=""))
            return
        with self._worker(training) as worker:
            for step in cell.evaluations.values():
                work = functools.partial(self._evaluate, step, training, worker)
                self._attempt(step.key, f"{prefix}  {label(step.task)}", work)

    def train(self, step: Training, prefix: str = "") -> Outcome | None:
        """Make sure that the store has the model. Returns the failure, if there is one."""
        if self.store.has(step.key):
            return None
        for name, needed in step.inputs.items():
            if isinstance(needed, Training) and (failure := self.train(needed, prefix)):
                failure = replace(failure, reason=f"its input {name} failed: {failure.reason}")
                self.store.record_failure(step.key, failure)
                return failure
        work = functools.partial(self._train, step)
        return self._attempt(step.key, f"{prefix}train {title(step)}", work)

    def _finished(self, cell: Cell) -> bool:
        return all(self.store.has(key) for key in (cell.training.key, *cell.evaluations))

    def _attempt(
        self, key: str, name: str, work: Callable[[Progress, Path], None]
    ) -> Outcome | None:
        if self.store.has(key):
            return None
        try:
            with self.display.step(name) as progress:
                build_once(self.store.step_folder(key), functools.partial(work, progress))
        except StepFailed as error:
            machine = describe_machine()
            failure = Outcome(failed=True, reason=str(error), log=error.log, provenance=machine)
            self.store.record_failure(key, failure)
            return failure
        return None

    def _train(self, step: Training, progress: Progress, folder: Path) -> None:
        with self._worker(step) as worker:
            job = (steps.train, step, self.store, folder / MODEL_FILE)
            started = time.perf_counter()
            outcome = worker.call(*job, not self.debug, progress=progress)
            if outcome is None:
                compile_seconds = time.perf_counter() - started
                worker.stop()
                outcome = worker.call(*job, False, progress=progress)
                for figure in outcome.figures:
                    figure["value"] += compile_seconds * (figure["metric"] == "warmup_seconds")
            write_step(folder, replace(outcome, log=worker.log()), {})

    def _evaluate(
        self, step: Evaluation, of: Training, worker: InProcess, progress: Progress, folder: Path
    ) -> None:
        outcome, items = worker.call(steps.evaluate, step, of, self.store, progress=progress)
        write_step(folder, replace(outcome, log=worker.log()), items)

    def _worker(self, step: Training) -> InProcess:
        if self.debug:
            return InProcess()
        return Worker(step.settings.threads, self.timeout, self.plugin_files)
