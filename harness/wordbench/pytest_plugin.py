"""A pytest fixture that benchmarks a trainer, for a test to assert on its quality."""

import itertools
import statistics
from collections.abc import Callable
from typing import Any

import pytest


@pytest.fixture
def benchmark_trainer(
    benchmark: Any, tmp_path_factory: pytest.TempPathFactory
) -> Callable[..., dict[str, float]]:
    """Train and score one trainer, with a seed for each round of pytest-benchmark.

    Call it as `benchmark_trainer(trainer, data, tasks, seeds=3)`, with any other keyword of
    `wordbench.run`. It returns the means over the seeds under "task.metric", where the task is
    named as it was given, and under the bare metric if only one task has it.
    """
    import wordbench

    def measure(
        trainer: Any, data: Any = None, tasks: Any = None, *, seeds: int = 3, **options: Any
    ) -> dict[str, float]:
        __tracebackhide__ = True
        if seeds < 1:
            raise wordbench.InputError(f"seeds should be 1 or more, and is {seeds}.")
        options = {"out": tmp_path_factory.mktemp("store"), "quiet": True, **options}
        counts = itertools.count(1)

        def run(count: int) -> Any:
            __tracebackhide__ = True
            frame = wordbench.run(
                trainers=[trainer], data=data, tasks=tasks, seeds=count, **options
            )
            for row in frame[frame.status == "failed"].to_dict("records"):
                log = "".join(frame.log.dropna())
                raise wordbench.TrainingError(f"seed {row['seed']}: {row['reason']}\n{log}")
            return frame

        benchmark.pedantic(lambda: run(next(counts)), rounds=seeds)
        frame = run(seeds)  # all from the store, unless --benchmark-disable cut the rounds to one
        seconds = frame[(frame.task == "resources") & (frame.metric == "train_seconds")].value
        if len(seconds) > seeds:
            raise wordbench.InputError("A benchmark takes one trainer and one data set: no sweep.")
        means = _means(frame)
        benchmark.extra_info.update({name: mean for name, mean in means.items() if "." in name})
        if benchmark.stats:  # a round also started processes and scored: keep the training alone
            benchmark.stats.stats.data[:] = seconds
        return means

    return measure


def _means(frame: Any) -> dict[str, float]:
    means = {}
    for metric, rows in frame.groupby("metric"):
        for task, values in rows.groupby("task_label").value:
            means[f"{task}.{metric}"] = statistics.fmean(values)  # NaN if a seed gave no score
        if rows.task_label.nunique() == 1:
            means[metric] = statistics.fmean(rows.value)
    return means
