import numpy as np
import pytest

from wordbench import Results

UNITS = {
    "train_seconds": ("s", "lower"),
    "peak_rss_mb": ("MB", "lower"),
    "perplexity": ("", "lower"),
    "spearman": ("", "higher"),
    "coverage": ("share", None),
}


def make_rows(variant, metric, values, **fields):
    """Make a row for each seed. A value that is text is the reason of a failure."""
    unit, better = UNITS.get(metric, ("share", "higher"))
    task = "resources" if unit in ("s", "MB") else fields.get("task", "t")
    shared = {"trainer": variant.partition("[")[0], "params": {}, "variant": variant}
    shared |= {"recipe": variant, "model": "vectors", "threads": 1, "device": "cpu"}
    shared |= {"data": "corpus", "data_digest": "d", "held_out": False, "basis": ""}
    shared |= {"machine": "m", "commit": "c", "time": "2027", "status": "ok", "reason": ""}
    shared |= {"task": task, "task_label": task, "task_digest": task, "metric": metric}
    shared |= {"section": None, "unit": unit, "better": better, "headline": True}
    failure = {"status": "failed", "metric": None, "value": None, "unit": "", "better": None}
    return [
        shared
        | {"seed": seed, "key": f"{variant}/{task}/{seed}", "value": value}
        | (failure | {"reason": value} if isinstance(value, str) else {})
        | fields
        for seed, value in enumerate(values)
    ]


@pytest.fixture(scope="session")
def rows():
    return make_rows


@pytest.fixture(scope="session")
def with_items():
    """Make results from each variant's matrix of seeds x items, with NaN for items not covered."""

    def make(trained=True, **scores):
        found, items = [], {}
        for variant, matrix in scores.items():
            means = np.nanmean(matrix, axis=1).tolist()
            own = make_rows(variant, "accuracy", means, time="2027" if trained else None)
            items |= {row["key"]: {"accuracy": each} for row, each in zip(own, matrix, strict=True)}
            found += own + make_rows(variant, "train_seconds", [1.0] * len(matrix)) * trained
        return Results(found, items=lambda key: items.get(key, {}))

    return make
