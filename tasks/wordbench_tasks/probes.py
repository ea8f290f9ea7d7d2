"""Do word vectors sort words and phrases into buckets? Nothing is trained on the labels."""

import itertools
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

import wordbench
from wordbench import Context, InputError, Metric, Scores, Task, WordVectors, option
from wordbench.ranking.data import words_of
from wordbench.vectors.model import Matrix, unit_rows
from wordbench.vectors.questions import Labelled

Names = NDArray[np.str_]

_SENTIMENTS = {
    "positive": "good great happy love wonderful beautiful excellent joy",
    "negative": "bad terrible sad hate awful ugly poor pain",
    "neutral": "table information number report usual ordinary general average",
}
_ITEMS_AT_ONCE = 256


def balanced_per_item(items: NDArray[np.float64]) -> NDArray[np.float64]:
    """Balanced accuracy plus each item's influence on it. A row holds a verdict and a label."""
    right, labels = items[:, 0], np.unique(items[:, 1], return_inverse=True)[1]
    sizes = np.bincount(labels)
    accuracies = np.bincount(labels, right) / sizes
    pulls = (right - accuracies[labels]) * sizes.mean() / sizes[labels]
    return np.asarray(accuracies.mean() + pulls)


def auc_per_item(items: NDArray[np.float64]) -> NDArray[np.float64]:
    """The AUC plus each item's influence on it. A row holds its bucket and its fit to each bucket.

    For two buckets, the AUC is how often an item of one leans more its way than an item of the
    other. This is the mean over pairs of buckets.
    """
    buckets, fits = items[:, 0].astype(int), items[:, 1:]
    pairs = list(itertools.combinations(np.unique(buckets), 2))
    scores = np.zeros(len(items))
    for first, second in pairs:
        for own, other in (first, second), (second, first):
            leanings, mine = fits[:, own] - fits[:, other], buckets == own
            wins = _share_below(leanings[mine], leanings[buckets == other])
            scores += wins.mean() / 2
            scores[mine] += (wins - wins.mean()) / mine.mean()
    return scores / (len(pairs) or np.nan)


class Probe(Task):
    scores = WordVectors
    takes = Labelled
    version = 2
    metrics: ClassVar[Sequence[Metric]] = (
        Metric("accuracy", unit="share"),
        Metric("chance", None, "share"),
        Metric("balanced_accuracy", unit="share", per_item=balanced_per_item),
        Metric("coverage", None, "share"),
    )

    buckets: Path | None = option(None, "A file of words and the buckets that they stand for")

    def default_buckets(self, data: Labelled) -> Labelled:
        return data

    def bucket_words(self, data: Labelled) -> Labelled:
        if self.buckets is None:
            return self.default_buckets(data)
        given: Labelled = wordbench.open_data(self.buckets, Labelled)
        return given

    def check(self, data: Labelled) -> None:
        labels = set(_folded(data.labels).tolist())
        strays = labels - set(_folded(self.bucket_words(data).labels).tolist())
        if strays and len(labels - strays) < 2:
            raise InputError(
                f"no bucket has the name of the label {min(strays)!r}. Rename the label, or list "
                "words for it in the file of the option buckets."
            )

    def scored(self, guesses: Names, data: Labelled, covered: NDArray[np.bool_]) -> Scores:
        """Chance is what always guessing the commonest label would score."""
        if not covered.any():
            values = dict.fromkeys(metric.name for metric in self.metrics) | {"coverage": 0}
            return Scores(values, reason="the model knows no item, or no word of some bucket")
        truth = _folded(data.labels)
        right, labels = guesses == truth, np.unique(truth, return_inverse=True)[1]
        sizes, hits = np.bincount(labels[covered]), np.bincount(labels[covered], right[covered])
        verdicts = np.where(covered, right, np.nan)
        return Scores(
            {
                "accuracy": right[covered].mean(),
                "chance": sizes.max() / sizes.sum(),
                "balanced_accuracy": float(np.mean(hits[sizes > 0] / sizes[sizes > 0])),
                "coverage": covered.mean(),
            },
            items={"accuracy": verdicts, "balanced_accuracy": np.column_stack([verdicts, labels])},
            reason="the items that the model knows all have one label",
        )


class Sentiment(Probe):
    """Give a phrase the bucket whose words its mean vector predicts best (Menon, 2020).

    A model without output vectors goes by cosine. Most models favour one bucket whatever the
    phrase, which holds accuracy near chance. auc, with chance at 0.5, does not depend on that.
    """

    name = "sentiment"
    metrics = (*Probe.metrics, Metric("auc", per_item=auc_per_item))

    data: str = option("sst", "sst, vader or a file of phrases and labels")

    def default_buckets(self, data: Labelled) -> Labelled:
        used = _SENTIMENTS.keys() & set(_folded(data.labels))
        listed = [(word, name) for name in sorted(used) for word in _SENTIMENTS[name].split()]
        return Labelled([word for word, _ in listed], [name for _, name in listed])

    def evaluate(self, model: WordVectors, data: Labelled, context: Context) -> Scores:
        buckets, labels = self.bucket_words(data), _folded(data.labels)
        names, bucket_of = np.unique(_folded(buckets.labels), return_inverse=True)
        rows = np.array([each[0] if each else -1 for each in model.find(buckets.texts)])
        members = [rows[(bucket_of == bucket) & (rows >= 0)] for bucket in range(len(names))]
        phrases, covered = _mean_vectors(model, data.texts)
        covered &= np.isin(labels, names)
        if not all(map(len, members)):
            return self.scored(labels, data, np.zeros_like(covered))
        outputs = model.output_vectors
        sides = [
            unit_rows(model.vectors[own]) if outputs is None else outputs[own] for own in members
        ]
        fits = phrases @ np.array([side.mean(axis=0) for side in sides]).T
        scores = self.scored(names[fits.argmax(axis=1)], data, covered)
        items = np.column_stack([np.where(covered, names.searchsorted(labels), np.nan), fits])
        auc = auc_per_item(items[covered]).mean() if len(set(labels[covered])) > 1 else None
        return replace(
            scores, values={**scores.values, "auc": auc}, items={**scores.items, "auc": items}
        )


class Subject(Probe):
    """Give a word the bucket of its nearest bucket word: by default, of the set's other words."""

    name = "subject"

    data: str = option("ap", "ap, bless, battig, esslli2008 or a file of words and labels")

    def evaluate(self, model: WordVectors, data: Labelled, context: Context) -> Scores:
        buckets = self.bucket_words(data)
        texts: dict[str, int] = {}  # each is looked up and searched for once
        items, anchors = (_numbered(each.texts, texts) for each in (data, buckets))
        vectors, known = model.lookup(list(texts))
        words = _numbered(map(_fold, texts), {})
        # A word without a vector, or one that is listed again, can never be the nearest.
        usable = np.flatnonzero(known[anchors])
        kept = usable[np.sort(np.unique(words[anchors[usable]], return_index=True)[1])]
        places = np.full(len(texts), -1)
        places[words[anchors[kept]]] = np.arange(len(kept))
        own = places[words]  # a word is not its own neighbour
        known &= len(kept) > (own >= 0)

        units, nearest = unit_rows(vectors[anchors[kept]]), np.zeros(len(texts), np.int64)
        asked = np.intersect1d(items, np.flatnonzero(known))
        for start in range(0, len(asked), _ITEMS_AT_ONCE):
            part = asked[start : start + _ITEMS_AT_ONCE]
            cosines, listed = unit_rows(vectors[part]) @ units.T, own[part] >= 0
            cosines[listed, own[part][listed]] = -np.inf
            nearest[part] = kept[cosines.argmax(axis=1)]
        names = _folded(buckets.labels)
        covered = known[items] & np.isin(_folded(data.labels), names)
        return self.scored(names[nearest[items]], data, covered)


class Categorization(Task):
    """Purity of k-means clusters of words, with as many clusters as there are categories."""

    name = "categorization"
    scores = WordVectors
    takes = Labelled
    metrics = (Metric("purity", unit="share"), Metric("coverage", None, "share"))

    data: str = option("ap", "ap, bless, battig, esslli2008 or a file of words and labels")

    def evaluate(self, model: WordVectors, data: Labelled, context: Context) -> Scores:
        from sklearn.cluster import KMeans
        from sklearn.metrics.cluster import contingency_matrix

        vectors, known = model.lookup(data.texts)
        labels = _folded(data.labels)[known]
        if len(set(labels)) < 2:
            reason = "the model knows words of fewer than two categories"
            return Scores({"purity": None, "coverage": known.mean()}, reason=reason)
        clusters = KMeans(len(set(labels)), n_init=10, random_state=0).fit_predict(
            unit_rows(vectors[known])
        )
        purity = contingency_matrix(labels, clusters).max(axis=0).sum() / len(labels)
        return Scores({"purity": purity, "coverage": known.mean()})


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _folded(labels: list[str]) -> Names:
    return np.array([*map(_fold, labels)], np.str_)


def _numbered(texts: Iterable[str], numbers: dict[str, int]) -> NDArray[np.int64]:
    """Return the number of each text, adding those that are new to `numbers`."""
    return np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.int64)


def _share_below(values: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each value, the share of `others` below it. A tie counts as half."""
    ordered = np.sort(others)
    below = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
    return below / 2 / len(others)


def _mean_vectors(model: WordVectors, phrases: list[str]) -> tuple[Matrix, NDArray[np.bool_]]:
    index: dict[str, int] = {}
    listed = [[index.setdefault(word, len(index)) for word in words_of(each)] for each in phrases]
    vectors, known = model.lookup(list(index))
    means = [vectors[rows].sum(axis=0) / max(known[rows].sum(), 1) for rows in listed]
    return np.array(means, np.float32), np.array([known[rows].any() for rows in listed])
