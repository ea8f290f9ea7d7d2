"""Do word vectors sort words and phrases into buckets? Nothing is trained on the labels."""

from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import wordbench
from wordbench import Context, Metric, Scores, Task, WordVectors, option
from wordbench.ranking.data import words_of
from wordbench.vectors.model import Matrix, unit_rows
from wordbench.vectors.questions import Labelled

_SENTIMENTS = {
    "positive": "good great happy love wonderful beautiful excellent joy",
    "negative": "bad terrible sad hate awful ugly poor pain",
    "neutral": "table information number report usual ordinary general average",
}
_ITEMS_AT_ONCE = 1024


class Probe(Task):
    scores = WordVectors
    takes = Labelled
    metrics = (
        Metric("accuracy", unit="share"),
        Metric("chance", None, "share"),
        Metric("coverage", None, "share"),
    )

    buckets: Path | None = option(None, "A file of words and the buckets that they stand for")

    def bucket_words(self, default: Labelled) -> Labelled:
        if self.buckets is None:
            return default
        given: Labelled = wordbench.open_data(self.buckets, Labelled)
        return given

    def scored(
        self, guesses: NDArray[np.str_], data: Labelled, covered: NDArray[np.bool_]
    ) -> Scores:
        """Chance is what always guessing the commonest label would score."""
        labels = np.array(data.labels)
        if not covered.any():
            values = {"accuracy": None, "chance": None, "coverage": 0}
            return Scores(values, reason="the model knows no item, or no word of some bucket")
        right = np.char.lower(guesses) == np.char.lower(labels)
        chance = max(Counter(labels[covered]).values()) / covered.sum()
        return Scores(
            {"accuracy": right[covered].mean(), "chance": chance, "coverage": covered.mean()},
            items={"accuracy": np.where(covered, right, np.nan)},
        )


class Sentiment(Probe):
    """Give a phrase the bucket whose words its mean vector predicts best (Menon, 2020).

    A model without output vectors goes by cosine.
    """

    name = "sentiment"

    data: str = option("sst", "sst, vader or a file of phrases and labels")

    def evaluate(self, model: WordVectors, data: Labelled, context: Context) -> Scores:
        listed = [(word, name) for name, words in _SENTIMENTS.items() for word in words.split()]
        buckets = self.bucket_words(
            Labelled([word for word, _ in listed], [name for _, name in listed])
        )
        names, found = sorted(set(buckets.labels)), model.find(buckets.texts)
        members = [
            [
                rows[0]
                for rows, label in zip(found, buckets.labels, strict=True)
                if rows and label == name
            ]
            for name in names
        ]
        phrases, covered = _mean_vectors(model, data.texts)
        if not all(members):
            return self.scored(np.array(data.labels), data, np.zeros_like(covered))
        outputs = model.output_vectors
        sides = [
            unit_rows(model.vectors[rows]) if outputs is None else outputs[rows] for rows in members
        ]
        fits = phrases @ np.array([side.mean(axis=0) for side in sides]).T
        return self.scored(np.array(names)[fits.argmax(axis=1)], data, covered)


class Subject(Probe):
    """Give a word the bucket of its nearest bucket word: by default, of the set's other words."""

    name = "subject"

    data: str = option("ap", "ap, bless, battig, esslli2008 or a file of words and labels")

    def evaluate(self, model: WordVectors, data: Labelled, context: Context) -> Scores:
        buckets = self.bucket_words(data)
        (items, covered), (anchors, usable) = model.lookup(data.texts), model.lookup(buckets.texts)
        spelt, anchor_words = np.char.upper(data.texts), np.char.upper(buckets.texts)
        items, anchors, nearest = (
            unit_rows(items),
            unit_rows(anchors),
            np.zeros(len(items), np.int64),
        )
        for start in range(0, len(items), _ITEMS_AT_ONCE):
            part = slice(start, start + _ITEMS_AT_ONCE)
            allowed = usable & (
                spelt[part, None] != anchor_words
            )  # a word is not its own neighbour
            nearest[part] = np.where(allowed, items[part] @ anchors.T, -np.inf).argmax(axis=1)
            covered[part] &= allowed.any(axis=1)
        return self.scored(np.array(buckets.labels)[nearest], data, covered)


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
        labels = np.array(data.labels)[known]
        if len(set(labels)) < 2:
            reason = "the model knows words of fewer than two categories"
            return Scores({"purity": None, "coverage": known.mean()}, reason=reason)
        clusters = KMeans(len(set(labels)), n_init=10, random_state=0).fit_predict(
            unit_rows(vectors[known])
        )
        purity = contingency_matrix(labels, clusters).max(axis=0).sum() / len(labels)
        return Scores({"purity": purity, "coverage": known.mean()})


def _mean_vectors(model: WordVectors, phrases: list[str]) -> tuple[Matrix, NDArray[np.bool_]]:
    index: dict[str, int] = {}
    listed = [[index.setdefault(word, len(index)) for word in words_of(each)] for each in phrases]
    vectors, known = model.lookup(list(index))
    means = [vectors[rows].sum(axis=0) / max(known[rows].sum(), 1) for rows in listed]
    return np.array(means, np.float32), np.array([known[rows].any() for rows in listed])
