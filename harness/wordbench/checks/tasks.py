"""The checks of a task."""

import re
import statistics
from contextlib import suppress
from unittest import SkipTest

from wordbench.checks import samples
from wordbench.checks.bench import Bench, CheckFailed, blaming, require
from wordbench.contracts import Scores, Task
from wordbench.engine.plan import Planner
from wordbench.models import Model
from wordbench.resources import Resources

_NOISE_MODELS = 6
_USUALLY = {
    "lower": re.compile(r"(^|_)(perplexity|loss|error|errors|mae|mse|rmse|seconds)$"),
    "higher": re.compile(r"(^|_)(accuracy|f1|precision|recall|spearman|pearson|auc)$"),
}


def default_data(bench: Bench, owner: type[Task]) -> None:
    """The other checks give the task a sample, and never look for its own data."""
    field = owner.model_fields.get("data")
    if field and not field.is_required() and field.default:
        with blaming("Finding its default data"):
            Planner(bench.registry).one_dataset(field.default, owner.takes, owner.name)


def finite_scores(bench: Bench, owner: type[Task]) -> None:
    task = _example(bench, owner)
    for model in _models(bench, owner):
        _check_scores(task, bench.score(task, model, f"sample {model.kind}"))
    strangers = samples.models(0, [f"unheard{number}" for number in range(len(samples.WORDS))])
    for model in _of_kind(strangers, owner):
        try:
            _check_scores(task, bench.score(task, model, "a model that knows none of its words"))
        except CheckFailed as error:
            advice = "When nothing is covered, return Scores({name: None}, reason=...)."
            raise CheckFailed(f"{error}\n{advice}") from error


def seeding(bench: Bench, owner: type[Task]) -> None:
    task, model = _example(bench, owner), _models(bench, owner, noise=0)[0]
    first, second = (_values(bench, task, model) for _ in range(2))
    require(
        first == second,
        f"One model scored {first} and then {second}. Draw all that is random from "
        "`np.random.default_rng(context.seed)`, and leave the model unchanged.",
    )


def metric_directions(bench: Bench, owner: type[Task]) -> None:
    _check_declared(owner)
    right = _of_kind(samples.models(), owner)
    if owner.takes not in samples.DATA or not right:
        return  # there is no model that is known to be good at it
    task = bench.example(owner)
    best = _values(bench, task, right[0])
    chance = [_values(bench, task, _models(bench, owner, seed)[0]) for seed in range(_NOISE_MODELS)]
    for metric in owner.metrics:
        ours = best.get(metric.name)
        theirs = [value for each in chance if (value := each.get(metric.name)) is not None]
        if metric.better and ours is not None and len(theirs) > 1:
            mean = statistics.fmean(theirs)
            lead = (ours - mean) * (1 if metric.better == "higher" else -1)
            require(
                lead >= -4 * statistics.stdev(theirs) - 1e-6,
                f"A model that fits the sample exactly has {metric.name} {ours:.3g}, and noise "
                f"has {mean:.3g}, yet {metric.better} is declared better. Correct `better` or "
                "the formula, or set better=None.",
            )


def _check_declared(owner: type[Task]) -> None:
    names = [metric.name for metric in owner.metrics]
    require(len(set(names)) == len(names), "Two metrics have one name. Rename one.")
    for metric in owner.metrics:
        require(
            metric.better in ("higher", "lower", None),
            f'{metric.name} has better={metric.better!r}. Use "higher", "lower" or None.',
        )
        for usual, pattern in _USUALLY.items():
            require(
                metric.better in (usual, None) or not pattern.search(metric.name),
                f'By its name, {metric.name} should be declared with better="{usual}".',
            )


def _check_scores(task: Task, scores: Scores) -> None:
    for metric in task.metrics:
        value = scores.values.get(metric.name, 0)
        require(
            value is not None or scores.reason,
            f"{metric.name} has no score. Say why in `Scores.reason`.",
        )
        require(
            metric.unit != "share" or value is None or 0 <= value <= 1 + 1e-6,
            f"{metric.name} is {value}, and a share lies from 0 to 1. Do not multiply it by 100.",
        )
    require(scores.values, "It gave no scores. Return a value under each metric's name.")


def _example(bench: Bench, owner: type[Task]) -> Task:
    if owner is Resources:
        raise SkipTest("the harness measures it")
    return bench.example(owner)


def _values(bench: Bench, task: Task, model: Model) -> dict[str, float | None]:
    try:
        return dict(bench.score(task, model, model.kind).values)
    except CheckFailed:
        raise SkipTest("it gives no scores") from None  # which `finite_scores` has reported


def _of_kind(models: list[Model], owner: type[Task]) -> list[Model]:
    return [model for model in models if isinstance(model, owner.scores)]


def _models(bench: Bench, owner: type[Task], noise: int | None = None) -> list[Model]:
    """Return our samples, or for a new kind of model one that a trainer makes."""
    if ours := _of_kind(samples.models(noise), owner):
        return ours
    for trainer in bench.entries("trainer"):
        if issubclass(trainer.makes, owner.scores):
            with suppress(SkipTest, CheckFailed):
                return [bench.model(trainer)]
    raise SkipTest(f"no working trainer here makes {owner.scores.kind}")
