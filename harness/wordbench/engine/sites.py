"""Where the steps of one cell run."""

import time
from dataclasses import replace
from pathlib import Path

from wordbench.engine import steps
from wordbench.engine.cells import Cell, Evaluation, Training
from wordbench.engine.measure import describe_machine
from wordbench.engine.store import Store
from wordbench.engine.workers import InProcess, Progress, Worker
from wordbench.results import Outcome


class Site:
    """A worker that can read the store, and the cache of prepared data."""

    def __init__(self, worker: InProcess, store: Store) -> None:
        self.worker, self.store = worker, store
        self.machine = describe_machine()

    def open(self, cell: Cell) -> None:
        """Get ready for a cell."""

    def close(self) -> None:
        self.worker.stop()

    def train(self, step: Training, target: Path, progress: Progress) -> Outcome:
        """Train in a fresh process, and save the model at `target`."""
        call, started = (steps.train, step, self.store, target), time.perf_counter()
        outcome = self.worker.call(*call, isinstance(self.worker, Worker), progress=progress)
        if outcome is None:
            compile_seconds = time.perf_counter() - started
            self.worker.stop()
            outcome = self.worker.call(*call, False, progress=progress)
            for figure in outcome.figures:
                figure["value"] += compile_seconds * (figure["metric"] == "warmup_seconds")
        self.worker.stop()
        return self._with_log(outcome)

    def evaluate(
        self, step: Evaluation, of: Training, progress: Progress
    ) -> tuple[Outcome, steps.Items]:
        outcome, items = self.worker.call(steps.evaluate, step, of, self.store, progress=progress)
        return self._with_log(outcome), items

    def _with_log(self, outcome: Outcome) -> Outcome:
        return replace(outcome, log=self.worker.log)
