"""Per-item scores, from which come a metric's sampling error and its paired tests.

Statistics need one number for each item: their mean is the metric, and their spread says how it
would vary with the choice of items. An accuracy's zeros and ones are that already. For any other
metric, `Metric.per_item` makes such numbers of the rows in `Scores.items`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from wordbench.contracts import Metric


@dataclass(frozen=True)
class of_sums:
    """The `per_item` of a metric that `formula` computes from the sums of the items' columns.

    A ratio is `of_sums(lambda hits, tries: hits / tries)`. The formula must also take arrays.
    """

    formula: Callable[..., Any]

    def __call__(self, items: "NDArray[np.float64]") -> "NDArray[np.float64]":
        sums = items.sum(axis=0)
        without_each = self.formula(*(sums - items).T)  # the jackknife
        pulls: NDArray[np.float64] = (len(items) - 1) * (without_each.mean() - without_each)
        return pulls + float(self.formula(*sums))


def covered(items: "NDArray[Any]") -> "NDArray[np.bool_]":
    import numpy as np

    return np.asarray(~np.isnan(items if items.ndim == 1 else items.sum(axis=1)))


def item_scores(
    metric: "Metric | None", items: "NDArray[Any]", chosen: "NDArray[np.bool_]"
) -> "NDArray[np.float64] | None":
    """Return a number for each chosen item, or None if the metric is not defined on them."""
    import numpy as np

    scores = items[chosen].astype(np.float64)
    if len(scores) < 2:
        return None
    if metric and metric.per_item:
        with np.errstate(all="ignore"):
            scores = metric.per_item(scores)
    return scores if scores.ndim == 1 and np.isfinite(scores).all() else None


def scores_behind(
    metric: "Metric | None", items: "ArrayLike | None", value: float | None
) -> "NDArray[np.float64] | None":
    """Return the covered items' numbers, provided that `value` really is their mean."""
    import numpy as np

    if items is None or value is None or (rows := np.asarray(items, np.float32)).ndim not in (1, 2):
        return None
    scores = item_scores(metric, rows, covered(rows))
    agrees = scores is not None and math.isclose(scores.mean(), value, rel_tol=1e-4, abs_tol=1e-5)
    return scores if agrees else None


def item_error(metric: "Metric", items: "ArrayLike | None", value: float | None) -> float | None:
    """Return the standard error that the choice of items gives to one model's score."""
    scores = scores_behind(metric, items, value)
    return None if scores is None else float(scores.std(ddof=1) / math.sqrt(len(scores)))
