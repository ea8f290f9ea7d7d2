"""One metric of one variant: its value for each seed, and the test items behind the values."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordbench.contracts import Metric
from wordbench.declared import declared_metrics
from wordbench.items import covered, item_scores, scores_behind
from wordbench.results import Results, Row


@dataclass(frozen=True)
class ItemScores:
    """The test items behind a sample."""

    test_set: str
    """Only the items of one test set are paired."""
    metric: Metric | None
    by_seed: list[NDArray[Any]]
    pulls: NDArray[np.float64]
    """How each item moves the mean over seeds, scaled so that the squares sum to its variance."""
    count: int


class Sample:
    def __init__(
        self, values: Sequence[float], item_error: float = 0, items: ItemScores | None = None
    ) -> None:
        self.values, self.size = values, len(values)
        self.items = items
        self.item_error = float(np.linalg.norm(items.pulls)) if items else item_error
        self.mean, self.variance = values[0], 0.0
        if min(values) != max(values):  # equal values have no variance, not a rounding error's
            self.mean = math.fsum(values) / self.size
            self.variance = sum((each - self.mean) ** 2 for each in values) / (self.size - 1)


class Sampler:
    """Makes a sample of the rows of one metric and variant. At least one must have a value.

    It opens the items where `results` has them, and otherwise takes the rows' `item_error`.
    """

    def __init__(self, results: Results) -> None:
        self._items = functools.cache(results.items)
        self._metrics = declared_metrics()

    def __call__(self, rows: Sequence[Row]) -> Sample:
        rows = [row for row in rows if row["value"] is not None]
        name = rows[0]["metric"]
        metric = self._metrics.get((rows[0]["task"], name.partition(":")[0]))
        by_seed: list[NDArray[Any]] = []
        scores = []
        for row in rows:
            items = self._items(row["key"]).get(name) if "key" in row else None
            behind = scores_behind(metric, items, row["value"])
            if items is None or behind is None or (by_seed and len(items) != len(by_seed[0])):
                return unpaired(rows)
            by_seed.append(items)
            scores.append(behind)
        pulls = _pulls(scores, [covered(items) for items in by_seed])
        test_set = rows[0]["task_digest"] + rows[0]["basis"] + name
        found = ItemScores(test_set, metric, by_seed, pulls, len(scores[0]))
        return Sample([row["value"] for row in rows], items=found)


def unpaired(rows: Sequence[Row]) -> Sample:
    """Make a sample of scored rows alone. Its items cannot be paired, which widens intervals."""
    error = sum([row.get("item_error") or 0 for row in rows]) / len(rows)
    return Sample([row["value"] for row in rows], error)


def are_paired(one: ItemScores, other: ItemScores) -> bool:
    return one.test_set == other.test_set and len(one.pulls) == len(other.pulls)


def on_common_items(samples: Sequence[Sample]) -> list[Sample] | None:
    """Score every sample again on the items that all cover.

    None if they cover the same ones anyway, or share too few, or their items are not at hand.
    """
    sets = [sample.items for sample in samples if sample.items]
    if len(sets) < max(len(samples), 2) or not all(are_paired(each, sets[0]) for each in sets):
        return None
    masks = np.array([covered(items) for each in sets for items in each.by_seed])
    common = np.asarray(masks.all(axis=0))
    if (masks == common).all():
        return None
    again = []
    for each in sets:
        found = [item_scores(each.metric, items, common) for items in each.by_seed]
        scores = [one for one in found if one is not None]
        if len(scores) < len(found):
            return None
        pulls = _pulls(scores, [common] * len(scores))
        kept = ItemScores(each.test_set, each.metric, each.by_seed, pulls, len(scores[0]))
        again.append(Sample([float(one.mean()) for one in scores], items=kept))
    return again


def incomparable(rows: Sequence[Row], same_data: bool = True) -> str:
    """Say why the rows of one metric must not be compared with each other, if they must not."""
    reasons = {"data_digest": "the data differs"} if same_data else {}
    reasons["task_digest"] = "the task's version, options or data differ"
    reasons["basis"] = "the scores rest on different vocabularies"
    if rows[0]["unit"] in ("s", "MB"):
        reasons |= {"threads": "the threads differ", "device": "the devices differ"}
    if rows[0]["unit"] == "s":
        reasons["machine"] = "the machines differ"
    differing = (why for name, why in reasons.items() if len({row.get(name) for row in rows}) > 1)
    return next(differing, "")


def _pulls(
    scores: list[NDArray[np.float64]], masks: list[NDArray[np.bool_]]
) -> NDArray[np.float64]:
    pulls = np.zeros(len(masks[0]))
    for each, mask in zip(scores, masks, strict=True):
        pulls[mask] += (each - each.mean()) / math.sqrt(len(each) * (len(each) - 1))
    return pulls / len(scores)
