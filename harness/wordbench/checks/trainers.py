"""The checks of a trainer and of its model."""

import copy
from contextlib import suppress
from pathlib import Path
from typing import Any
from unittest import SkipTest

import numpy as np

from wordbench.checks.bench import Bench, CheckFailed, Trial, blaming, require
from wordbench.checks.protocols import check_protocol
from wordbench.contracts import Task, Trainer
from wordbench.engine.workers import Progress
from wordbench.models import Model, read_model
from wordbench.resources import Resources

_SAVING = (
    "A model is a dataclass of numpy arrays and JSON values. For anything else, override "
    "`state` and `from_state`."
)


def protocol(bench: Bench, owner: type[Trainer]) -> None:
    check_protocol(bench, bench.model(owner))


def save_and_load(bench: Bench, owner: type[Trainer]) -> None:
    model = _model(bench, owner)
    path = _saved(bench, model)
    with blaming("Loading", _SAVING):
        changed = _differences(model.state(), read_model(path, owner.makes, owner).state())
    require(not changed, f"Loading changed the model's {changed}. {_SAVING}")
    try:
        bench.elsewhere(_load, path, owner)
    except CheckFailed as error:
        advice = "Define the model's class in the trainer's module, or import it at the top."
        raise CheckFailed(f"{error}\n{advice}") from None


def seeding(bench: Bench, owner: type[Trainer]) -> str | None:
    model, trial = _model(bench, owner), bench.trial(owner)
    try:
        state = model.state()
    except TypeError:
        raise SkipTest("its model cannot be saved") from None
    changed = _differences(state, bench.elsewhere(_fit, trial))
    require(
        not changed,
        f"One seed gave different {changed} in two processes. Draw all that is random from "
        "`np.random.default_rng(context.seed)`, and sort any set before going through it.",
    )
    with blaming("fit"):
        other = trial.fit(seed=1)
    if _differences(state, other.state()):
        return None
    return "seeds 0 and 1 give one model; if it draws at random, use context.seed"


def finite_scores(bench: Bench, owner: type[Trainer]) -> None:
    """Face each task that fits, before and after saving."""
    model, faced = _model(bench, owner), 0
    try:
        loaded = read_model(_saved(bench, model), owner.makes, owner)
    except Exception:
        raise SkipTest("its model cannot be saved and loaded") from None
    for kind in bench.entries("task"):
        if kind is not Resources and _fits(kind, owner):
            with suppress(SkipTest):
                task = bench.example(kind)
                before = bench.score(task, model, "its model").values
                after = bench.score(task, loaded, "its model, once loaded,").values
                require(before == after, f"{task.name} scores it otherwise once loaded. {_SAVING}")
                faced += 1
    if not faced:
        raise SkipTest(f"no task scores {owner.makes.kind}")


def _fits(task: type[Task], trainer: type[Trainer]) -> bool:
    has_data = task.takes is None or "data" in task.model_fields or task.takes is trainer.takes
    return has_data and issubclass(trainer.makes, task.scores)


def _model(bench: Bench, owner: type[Trainer]) -> Model:
    try:
        return bench.model(owner)
    except CheckFailed:
        raise SkipTest("it makes no model") from None  # which `protocol` has reported


def _saved(bench: Bench, model: Model) -> Path:
    path = bench.folder() / "model.wb"
    with blaming("Saving", _SAVING):
        Model.save(model, path)
    return path


def _differences(left: dict[str, Any], right: dict[str, Any]) -> str:
    return ", ".join(name for name in left | right if not _same(left.get(name), right.get(name)))


def _same(left: Any, right: Any) -> bool:
    if isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
        left, right = np.asarray(left), np.asarray(right)
        return bool(left.shape == right.shape and left.tobytes() == right.tobytes())
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_same(left[key], right[key]) for key in left)
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(_same, left, right))
    return bool(left == right or (left != left and right != right))


def _load(path: Path, owner: type[Trainer], progress: Progress) -> None:
    read_model(path, owner.makes, owner)


def _fit(trial: Trial, progress: Progress) -> dict[str, Any]:
    model = trial.fit()
    return copy.deepcopy(model.state())  # its arrays may be views of memory that the model owns
