"""A trigram language model with interpolated Kneser-Ney smoothing."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.corpus import LINE_END, Corpus
from wordbench.models import Model

Keys = NDArray[np.int64]

_BITS = 21  # three ids make one key
_DISCOUNT = 0.75


@dataclass(eq=False, repr=False)
class Trigrams(Model):
    """Ids index `words`. The next one is any other word, and the one after it ends a line.

    The arrays of counts are cumulative, so that a range of sorted keys gives its total at once.
    """

    kind = "language model"

    words: list[str]
    triples: Keys
    triple_counts: Keys
    pairs: Keys
    pair_counts: Keys
    """For a pair: how many distinct words come before it."""
    singles: NDArray[np.float64]

    @property
    def unknown(self) -> int:
        return len(self.words)

    @classmethod
    def count(cls, corpus: Corpus, min_count: int = 2) -> Self:
        words = corpus.vocabulary(min_count, (1 << _BITS) - 2).words
        line_end, keys = len(words) + 1, []
        last = np.full(2, line_end)
        for block in corpus.blocks():
            ids = np.where(block < LINE_END, np.minimum(block, len(words)), line_end)
            ids = np.concatenate([last, ids])
            first = np.where(ids[1:-1] == line_end, line_end, ids[:-2])  # no context crosses a line
            keys.append((first << _BITS | ids[1:-1]) << _BITS | ids[2:])
            last = ids[-2:]
        triples, triple_counts = np.unique(np.concatenate(keys), return_counts=True)
        pairs, pair_counts = np.unique(triples & (1 << 2 * _BITS) - 1, return_counts=True)
        singles = np.bincount(pairs & (1 << _BITS) - 1, minlength=line_end + 1) + 1.0
        totals = [np.concatenate([[0], np.cumsum(each)]) for each in (triple_counts, pair_counts)]
        return cls(words, triples, totals[0], pairs, totals[1], singles / singles.sum())

    def chances(self, first: Keys, second: Keys, word: Keys) -> NDArray[np.float64]:
        """Return p(word | first, second). A context of -1 is not known."""
        chance = _smooth(self.pairs, self.pair_counts, second, word, self.singles[word])
        return _smooth(self.triples, self.triple_counts, first << _BITS | second, word, chance)


def _smooth(
    keys: Keys, totals: Keys, context: Keys, word: Keys, lower: NDArray[np.float64]
) -> NDArray[np.float64]:
    start, end = keys.searchsorted(context << _BITS), keys.searchsorted(context + 1 << _BITS)
    key = context << _BITS | word
    count = totals[keys.searchsorted(key, "right")] - totals[keys.searchsorted(key)]
    mass = np.maximum(count - _DISCOUNT, 0) + _DISCOUNT * (end - start) * lower
    return np.where(end > start, mass / np.maximum(totals[end] - totals[start], 1), lower)
