"""The metrics of SemEval-2012 Task 1. Ranks start at 1, and ties share one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ranks = Sequence[int] | NDArray[np.integer]


def ranks_by(scores: ArrayLike, sizes: Sequence[int], seed: int) -> list[NDArray[np.int64]]:
    """Rank each list's candidates by falling score. Chance breaks ties, never the order given."""
    values, lists = np.asarray(scores), np.repeat(np.arange(len(sizes)), sizes)
    order = np.lexsort((np.random.default_rng(seed).random(len(lists)), -values, lists))
    starts = np.cumsum(sizes) - sizes
    return np.split(np.argsort(order) - starts[lists] + 1, starts[1:])


def tallies(system: Sequence[Ranks], gold: Sequence[Ranks]) -> dict[str, NDArray[np.float64]]:
    """Return, for each metric, each instance's share of the sums that it is computed from."""
    first, moments, verdicts = [], [], []
    for ours, theirs in zip(system, gold, strict=True):
        x, y = np.asarray(ours, float), np.asarray(theirs, float)
        first.append(y[x.argmin()] == y.min())
        moments.append([len(x), x.sum(), y.sum(), x @ x, y @ y, x @ y])
        by_us, by_them = np.sign(x[:, None] - x), np.sign(y[:, None] - y)
        agreeing, ties = (by_us == by_them).sum(), (by_us == 0).sum() + (by_them == 0).sum()
        # The matrices hold each pair twice, and each candidate against itself.
        verdicts.append([(count - len(x)) / 2 for count in (x.size**2, agreeing, ties / 2)])
    return {
        "p_at_1": np.array(first, float),
        "pearson": np.array(moments),
        "kappa": np.array(verdicts),
    }


def pearson(count: Any, x: Any, y: Any, xx: Any, yy: Any, xy: Any) -> Any:
    return (count * xy - x * y) / np.sqrt((count * xx - x * x) * (count * yy - y * y))


def kappa(pairs: Any, agreeing: Any, ties: Any) -> Any:
    chance = (ties / pairs) ** 2 + (1 - ties / pairs) ** 2 / 2
    return (agreeing / pairs - chance) / (1 - chance)


def metrics(items: dict[str, NDArray[np.float64]]) -> dict[str, float | None]:
    """Pearson and kappa are pooled over all instances."""
    with np.errstate(divide="ignore", invalid="ignore"):
        found = {
            "p_at_1": items["p_at_1"].mean(),
            "pearson": pearson(*items["pearson"].sum(axis=0)),
            "kappa": kappa(*items["kappa"].sum(axis=0)),
        }
    return {name: value if np.isfinite(value) else None for name, value in found.items()}
