"""The protocol of topic models."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.bags import Bags, Words
from wordbench.corpus.encoder import DocumentEncoder
from wordbench.errors import InputError
from wordbench.language import Predictor

Matrix = NDArray[np.float32]

_CELLS_AT_ONCE = 1 << 22


@dataclass(eq=False, repr=False)
class TopicModel(DocumentEncoder, Predictor):
    """Topics, and a prior over them. Whoever made them, documents are inferred in one way."""

    kind = "topics"

    alpha: NDArray[np.float64]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.topics} topics over {len(self.words):,} words)"

    @property
    def topics(self) -> int:
        return len(self.alpha)

    def probabilities(self, words: Words) -> Matrix:
        """Return p(word | topic), with a row for each of `words`."""
        raise NotImplementedError

    def top_words(self, count: int = 10) -> list[list[str]]:
        """Return each topic's likeliest words, best first."""
        best, chances = np.empty((self.topics, 0), np.int64), np.empty((self.topics, 0), np.float32)
        step = max(_CELLS_AT_ONCE // self.topics, 1)
        for start in range(0, len(self.words), step):
            words = np.arange(start, min(start + step, len(self.words)), dtype=np.int32)
            best = np.hstack([best, np.broadcast_to(words, (self.topics, len(words)))])
            chances = np.hstack([chances, self.probabilities(words).T])
            order = np.argsort(-chances, axis=1, kind="stable")[:, :count]
            best, chances = (
                np.take_along_axis(best, order, 1),
                np.take_along_axis(chances, order, 1),
            )
        return [[self.words[word] for word in topic] for topic in best]

    def encode(self, bags: Bags, threads: int = 1) -> Matrix:
        """Return each document's mixture of topics. An empty one gets the prior."""
        mixtures = [mixture for mixture, _ in self._infer(bags, None, threads)]
        return np.concatenate([np.empty((0, self.topics), np.float32), *mixtures])

    def complete(
        self, bags: Bags, hidden: NDArray[np.bool_], threads: int = 1
    ) -> NDArray[np.float64]:
        """Return the log-likelihood of each document's `hidden` tokens, given its other tokens."""
        return np.concatenate([scores for _, scores in self._infer(bags, hidden, threads)])

    def _infer(
        self, bags: Bags, hidden: NDArray[np.bool_] | None, threads: int
    ) -> Iterator[tuple[Matrix, NDArray[np.float64]]]:
        from wordbench.topics.inference import infer

        hidden = np.zeros(len(bags.words), bool) if hidden is None else hidden
        batches = bags.starts[:-1] // max(_CELLS_AT_ONCE // self.topics, 1)
        edges = [*np.flatnonzero(np.diff(batches, prepend=-1)), len(batches)]
        for first, last in itertools.pairwise(edges):
            tokens = slice(bags.starts[first], bags.starts[last])
            words, rows = np.unique(bags.words[tokens], return_inverse=True)
            batch = Bags(rows.astype(np.int32), bags.starts[first : last + 1] - tokens.start)
            yield infer(self.probabilities(words), self.alpha, batch, hidden[tokens], threads)


@dataclass(eq=False, repr=False)
class DenseTopics(TopicModel):
    """Topics as a plain matrix."""

    word_topics: Matrix
    """A row for each word. Each column is scaled to sum to 1."""

    def __post_init__(self) -> None:
        self.words = list(self.words)
        self.word_topics = np.asarray(self.word_topics, np.float32)
        if self.word_topics.ndim != 2 or len(self.word_topics) != len(self.words):
            shape = self.word_topics.shape
            raise InputError(f"{len(self.words)} words cannot have topics of shape {shape}.")
        self.alpha = np.full(self.word_topics.shape[1], self.alpha, np.float64)  # or one for all
        self._totals = self.word_topics.sum(axis=0, dtype=np.float64)

    def probabilities(self, words: Words) -> Matrix:
        return np.asarray(self.word_topics[words] / self._totals, np.float32)
