"""Do one step: prepare, train or evaluate. These functions run wherever the step is sent."""

import errno
import math
import shutil
import sys
import time
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordbench.contracts import Context, Data, Scores, Task
from wordbench.engine.cells import Evaluation, Preparation, Settings, Training
from wordbench.engine.digests import data_digest
from wordbench.engine.measure import GpuUse, PeakMemory, describe_machine
from wordbench.engine.store import Store
from wordbench.engine.workers import Progress
from wordbench.errors import InputError, TrainingError, WordbenchError, describe
from wordbench.files import build_once, cache_folder, locked, plugins_cache, read_json, write_json
from wordbench.items import item_error
from wordbench.models import Model, read_model
from wordbench.resources import Resources
from wordbench.results import Outcome

Items = dict[str, NDArray[Any]]
_PREPARED = "prepared.json"


def prepared_folder(step: Preparation) -> Path:
    return cache_folder() / "prepared" / step.key


def prepare(step: Preparation) -> None:
    def build(folder: Path) -> None:
        step.dataset.files()
        step.dataset.warm_up()
        started = time.perf_counter()
        step.dataset.prepare(folder)
        seconds = time.perf_counter() - started
        if data_digest(step.dataset) != step.identity:
            raise InputError(f"{step.label} changed while it was being read.")
        write_json(folder / _PREPARED, {"data": step.label, "seconds": seconds})

    build_once(prepared_folder(step), build)


def open_data(step: Preparation) -> Data:
    return step.dataset.gives.open(prepared_folder(step))


def check(steps: Iterable[Training | Evaluation], forgiving: bool = False) -> dict[str, Outcome]:
    """Let trainers and tasks refuse their data.

    If `forgiving`, any other error of a check is returned, under the step's recipe.
    """
    by_data: dict[str | None, list[Training | Evaluation]] = {}
    for step in {each.recipe: each for each in steps}.values():
        by_data.setdefault(step.data.key if step.data else None, []).append(step)
    faults = {}
    for alike in by_data.values():
        prepared = alike[0].data
        whole = prepared and open_data(prepared)
        for_training = whole and whole.for_training()
        for step in alike:
            try:
                step.owner.check(for_training if isinstance(step, Training) else whole)
            except InputError as error:
                where = f" on {step.data.label}" if step.data else ""
                raise InputError(f"{step.owner.name}{where}: {error}") from None
            except Exception as error:
                if not forgiving:
                    raise
                log = traceback.format_exc()
                faults[step.recipe] = Outcome(failed=True, reason=describe(error), log=log)
    return faults


def open_model(step: Training, store: Store) -> Model:
    return read_model(store.model_file(step.key), step.trainer.makes, type(step.trainer))


@contextmanager
def step_context(key: str, settings: Settings, progress: Progress) -> Iterator[Context]:
    """Give a step its context. Its scratch folder survives an interruption or a lack of room."""
    scratch, lasting = cache_folder() / "scratch" / key, plugins_cache()
    with locked(scratch):
        scratch.mkdir(exist_ok=True)
        try:
            yield Context(**vars(settings), scratch=scratch, cache=lasting, on_progress=progress)
        except Exception as error:
            if not _lacks_room(error):
                shutil.rmtree(scratch, ignore_errors=True)
            raise
        shutil.rmtree(scratch, ignore_errors=True)


def _lacks_room(error: Exception) -> bool:
    full_disk = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return full_disk or type(error).__name__.endswith("MemoryError")  # torch has one of its own


class JustCompiled(BaseException):
    """The compiler's memory would count as the trainer's: start again in a fresh process.

    Like an interruption, it leaves the scratch folder and any checkpoint in it.
    """


def fit(
    step: Training,
    store: Store,
    progress: Progress,
    fresh: bool = False,
    target: Path | None = None,
) -> tuple[Model, Outcome]:
    """Train and measure. With `fresh`, refuse to go on in a process that has compiled kernels."""
    with step_context(step.key, step.settings, progress) as context:
        data = open_data(step.data).for_training() if step.data else None
        context.inputs = {
            name: open_model(each, store) if isinstance(each, Training) else open_data(each)
            for name, each in step.inputs.items()
        }
        step.trainer.warm_up(data, context)
        warmup_seconds = context.seconds
        jit = sys.modules.get("wordbench.kernels.jit")
        if fresh and jit and jit.newly_cached:
            raise JustCompiled
        with PeakMemory() as memory:
            with GpuUse(context.device) as gpu:
                context.started = time.perf_counter()
                model = step.trainer.fit(data, context)
            train_seconds = context.seconds
        if not isinstance(model, step.trainer.makes):
            wanted = step.trainer.makes.__name__
            raise TrainingError(f"fit returned a {type(model).__name__}, not a {wanted}")
        if target:  # while any checkpoint is still there
            Model.save(model, target)
    prepared = read_json(prepared_folder(step.data) / _PREPARED) if step.data else {"seconds": 0}
    measured = {
        "prepare_seconds": prepared["seconds"],
        "train_seconds": train_seconds,
        "warmup_seconds": warmup_seconds,
        "peak_rss_mb": memory.peak,
        "baseline_rss_mb": memory.baseline,
        "train_rss_mb": memory.peak - memory.baseline,
        **gpu.figures,
    }
    machine = describe_machine(context.device)
    provenance = {**machine, "memory": memory.method, "libraries": step.libraries}
    figures = _figures(Resources(), Scores(measured))
    return model, Outcome(figures, curves=context.curves, provenance=provenance)


def train(
    step: Training, store: Store, target: Path, fresh: bool, progress: Progress
) -> Outcome | None:
    """Save the model at `target`. None asks for another process: see `JustCompiled`."""
    try:
        return fit(step, store, progress, fresh, target)[1]
    except JustCompiled:
        return None


def score(
    step: Evaluation, model: Model, settings: Settings, progress: Progress
) -> tuple[Outcome, Items]:
    with step_context(step.key, settings, progress) as context:
        scores = step.task.evaluate(model, step.data and open_data(step.data), context)
    return outcome_of(step.task, scores, context)


def outcome_of(task: Task, scores: Scores, context: Context) -> tuple[Outcome, Items]:
    """Turn scores into what a store can hold."""
    outcome = Outcome(
        _figures(task, scores),
        reason=str(scores.reason or ""),
        basis=str(scores.basis or ""),
        curves=context.curves,
        provenance=describe_machine(context.device),
    )
    return outcome, {name: np.asarray(each, np.float32) for name, each in scores.items.items()}


def evaluate(
    step: Evaluation, training: Training, store: Store, progress: Progress
) -> tuple[Outcome, Items]:
    return score(step, open_model(training, store), training.settings, progress)


def _figures(task: Task, scores: Scores) -> list[dict[str, Any]]:
    """Turn scores into a row's fields, refusing those that break the task's contract."""
    if not isinstance(scores, Scores):
        got = type(scores).__name__
        raise WordbenchError(f"evaluate returned a {got}: return Scores({{name: value}})")
    declared = {metric.name: metric for metric in task.metrics}
    sections: dict[str | None, Mapping[str, float | None]] = {None: scores.values}
    sections.update((str(name), values) for name, values in scores.sections.items())
    figures = []
    for section, values in sections.items():
        for name, value in values.items():
            if name not in declared:
                raise WordbenchError(f"{task.name} gave {name!r}, which its metrics do not declare")
            if value is not None and not math.isfinite(value):
                raise WordbenchError(f"{task.name} gave {value} for {name}: None is for no score")
            metric = name if section is None else f"{name}:{section}"
            figures.append(
                {
                    "metric": metric,
                    "section": section,
                    "value": None if value is None else float(value),
                    "unit": declared[name].unit,
                    "better": declared[name].better,
                    "headline": declared[name].headline and section is None,
                    "item_error": item_error(declared[name], scores.items.get(metric), value),
                }
            )
    return figures
