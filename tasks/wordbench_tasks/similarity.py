"""Do the cosines of word pairs rank them as people do?"""

import numpy as np
from numpy.typing import NDArray

from wordbench import Context, Metric, Scores, Task, WordVectors, option
from wordbench.vectors.model import unit_rows
from wordbench.vectors.questions import WordPairs

_PAIRS_AT_ONCE = 1 << 13


def spearman_per_item(pairs: NDArray[np.float64]) -> NDArray[np.float64]:
    """Spearman's rho plus each pair's influence on it, which also shifts the others' ranks."""
    left, right = ((_ranks(column) / len(column) - 0.5) for column in pairs.T)

    def above(ranks: NDArray[np.float64], weights: NDArray[np.float64]) -> NDArray[np.float64]:
        levels = np.unique(ranks, return_inverse=True)[1]
        sums = np.bincount(levels, weights) / len(ranks)
        return np.asarray((sums.sum() - sums.cumsum() + sums / 2)[levels], np.float64)

    def on_covariance(one: NDArray[np.float64], other: NDArray[np.float64]) -> NDArray[np.float64]:
        pulls = one * other + above(one, other) + above(other, one)
        return np.asarray((pulls - pulls.mean()) / (one.std() * other.std()))

    rho = float(np.corrcoef(left, right)[0, 1])
    on_spreads = on_covariance(left, left) + on_covariance(right, right)
    return rho + on_covariance(left, right) - rho / 2 * on_spreads


class Similarity(Task):
    """Spearman's correlation of cosines with people's ratings, on the pairs that a model knows."""

    name = "similarity"
    scores = WordVectors
    takes = WordPairs
    metrics = (
        Metric("spearman", per_item=spearman_per_item),
        Metric("coverage", None, "share"),
        Metric("spearman_known", headline=False),
    )

    data: str = option("wordsim353", "rw, wordsim353, simlex999, men, simverb3500 or a file")

    def evaluate(self, model: WordVectors, data: WordPairs, context: Context) -> Scores:
        numbers: dict[str, int] = {}
        sides = data.firsts, data.seconds
        pairs = np.array([[numbers.setdefault(w, len(numbers)) for w in side] for side in sides])
        found = model.find(list(numbers))
        vectors, known = model.lookup(list(numbers), found)
        units, covered = unit_rows(vectors), known[pairs].all(axis=0)
        blocks = np.array_split(pairs, len(data.firsts) // _PAIRS_AT_ONCE + 1, axis=1)
        cosines = np.concatenate([np.einsum("ij,ij->i", *units[block]) for block in blocks])
        ratings = np.array(data.ratings)
        spearman = rank_correlation(cosines[covered], ratings[covered])
        listed = np.array([bool(rows) for rows in found])[pairs].all(axis=0)
        of_known = rank_correlation(cosines[listed], ratings[listed])
        reason = "the cosines or the ratings are all equal"
        if covered.sum() < 2:
            reason = f"the model knows both words of {covered.sum()} of the {len(ratings)} pairs"
        return Scores(
            {"spearman": spearman, "coverage": covered.mean(), "spearman_known": of_known},
            items={"spearman": np.column_stack([np.where(covered, cosines, np.nan), ratings])},
            reason=reason if spearman is None else "too few pairs are in the vocabulary",
        )


class RareWord(Similarity):
    """Similarity on the Stanford Rare Words set."""

    name = "rare-word"

    data: str = option("rw", "The pairs")


def rank_correlation(left: NDArray[np.floating], right: NDArray[np.floating]) -> float | None:
    """Spearman's rho. Importing scipy's would take many times longer than the whole task."""
    if len(left) < 2 or np.ptp(left) == 0 or np.ptp(right) == 0:
        return None
    return float(np.corrcoef(_ranks(left), _ranks(right))[0, 1])


def _ranks(values: NDArray[np.floating]) -> NDArray[np.float64]:
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2
