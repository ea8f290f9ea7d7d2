"""Word vectors that build a vector for any word from its character n-grams, as fastText does."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wordbench.vectors.model import Matrix, WordVectors


@dataclass(eq=False, repr=False)
class SubwordVectors(WordVectors):
    """`vectors` already include their n-grams. A bucket that no word used counts as zeros."""

    min_n: int
    max_n: int
    buckets: int
    used_buckets: NDArray[np.int64]
    """The bucket of each row of `ngram_vectors`, in rising order."""
    ngram_vectors: Matrix

    def __getitem__(self, word: str) -> Matrix:
        return super().__getitem__(word) if word in self else self._from_ngrams([word])[0]

    def compose(self, words: Sequence[str]) -> Matrix:
        return self._from_ngrams([word.lower() for word in words] if self._is_lower else words)

    @cached_property
    def _is_lower(self) -> bool:
        return all(word == word.lower() for word in self.words)

    def _from_ngrams(self, words: Sequence[str]) -> Matrix:
        from wordbench.vectors.hashing import ngram_buckets

        starts, buckets = ngram_buckets(words, self.min_n, self.max_n, self.buckets)
        sizes, sums = np.diff(starts), np.zeros((len(words), self.dim), np.float32)
        rows = self.used_buckets.searchsorted(buckets)
        used = self.used_buckets.searchsorted(buckets, "right") > rows
        owners = np.repeat(np.arange(len(words)), sizes)
        np.add.at(sums, owners[used], self.ngram_vectors[rows[used]])
        return np.asarray(sums / np.maximum(sizes, 1)[:, None], np.float32)
