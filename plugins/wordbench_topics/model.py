"""A topic model that keeps the sampler's own counts, and so is no larger than they are."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordbench import TopicModel
from wordbench.corpus.bags import Words


@dataclass(eq=False, repr=False)
class CountedTopics(TopicModel):
    """`rows.py` describes `pool` and `places`."""

    beta: float
    totals: NDArray[np.int64]
    pool: NDArray[np.uint16]
    places: NDArray[np.int64]

    def counts(self, words: Words) -> NDArray[np.float64]:
        """Return how often each of `words` is assigned to each topic."""
        from wordbench_topics.rows import Rows, unpack

        counts = np.zeros((len(words), self.topics))
        unpack(Rows.over(self.pool, self.places, self.topics), np.asarray(words, np.int32), counts)
        return counts

    def probabilities(self, words: Words) -> NDArray[np.float32]:
        chances = self.counts(words)
        chances += self.beta
        chances /= self.totals + self.beta * len(self.words)
        return chances.astype(np.float32)
