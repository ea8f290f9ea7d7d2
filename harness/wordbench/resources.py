"""The task that every trained cell has."""

from wordbench.contracts import Metric, Task
from wordbench.models import Model


class Resources(Task):
    """Time and peak memory of training. Always reported: the harness measures it during `fit`."""

    name = "resources"
    scores = Model
    metrics = (
        Metric("prepare_seconds", None, "s"),
        Metric("train_seconds", "lower", "s"),
        Metric("warmup_seconds", None, "s", headline=False),
        Metric("peak_rss_mb", "lower", "MB"),
        Metric("baseline_rss_mb", None, "MB", headline=False),
        Metric("train_rss_mb", "lower", "MB"),
        Metric("peak_gpu_mb", "lower", "MB"),
    )
