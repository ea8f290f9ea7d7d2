"""Synthetic corpora of any size, drawn from topics that are known."""

from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from wordbench import option
from wordbench.corpus.datasets import CorpusDataset


class Planted(CorpusDataset):
    """A seeded synthetic corpus with planted topics. Its words are w0, w1 and so on.

    Word frequencies follow Zipf's law. Common words belong to many topics, and rare ones to few.
    """

    name = "planted"
    synthetic = True

    documents: int = option(2000, "Number of documents", ge=1, le=1 << 40)
    length: float = option(89, "Mean length of a document", gt=0, le=1e6)
    words: int = option(5000, "Size of the vocabulary", ge=1, le=20_000_000)
    topics: int = option(20, "Number of topics", ge=1, le=65_535)
    concentration: float = option(2, "Sum of the documents' Dirichlet prior", gt=0)
    seed: int = option(0, "The generator's own seed", ge=0)

    @model_validator(mode="after")
    def _a_word_for_each_topic(self) -> Self:
        if self.words < self.topics:
            raise ValueError("words must be at least as many as topics.")
        return self

    def joint(self) -> Any:
        """Return p(topic, word), as a sparse matrix with a row for each topic."""
        from scipy import sparse

        random, ranks = np.random.default_rng(self.seed), np.arange(self.words)
        homes = np.ceil(self.topics / np.sqrt(ranks + 4)).astype(np.int64)
        words = np.repeat(ranks, homes)
        topics = random.integers(self.topics, size=len(words))
        topics[np.cumsum(homes) - 1] = ranks % self.topics  # so that no topic is empty
        shares = random.exponential(size=len(words))
        weights = shares / np.bincount(words, shares)[words] / (words + 10)
        shape = self.topics, self.words
        return sparse.csr_array((weights / weights.sum(), (topics, words)), shape)

    def prepare(self, folder: Path) -> None:
        from wordbench_datasets.planting import draw_corpus

        writer = self.writer(folder)
        writer.add(
            "train",
            draw_corpus(self.joint(), self.documents, self.length, self.concentration, self.seed),
        )
        writer.finish_with(f"w{number}" for number in range(self.words))


DATASETS = (Planted,)
