"""A trigram language model with interpolated Kneser-Ney smoothing."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.corpus import Corpus
from wordbench.language import LanguageModel, Predictions, Symbols, symbol_blocks

Keys = NDArray[np.int64]

_BITS = 21  # three ids make one key
_DISCOUNT = 0.75
_MOST_WORDS = (1 << _BITS) - 2


@dataclass(eq=False, repr=False)
class Trigrams(LanguageModel):
    """The arrays of counts are cumulative, so that a range of sorted keys gives its total."""

    triples: Keys
    triple_counts: Keys
    pairs: Keys
    pair_counts: Keys
    """For a pair: how many distinct words come before it."""
    singles: NDArray[np.float64]

    @classmethod
    def count(cls, corpus: Corpus, min_count: int = 2, max_words: int = _MOST_WORDS) -> Self:
        words = corpus.vocabulary(min_count, min(max_words, _MOST_WORDS)).words
        line_end, keys = len(words) + 1, []
        symbols = np.full(2, line_end)
        for block in symbol_blocks(corpus, len(words)):
            symbols = np.concatenate([symbols[-2:], block])
            first, second, word = _triples(symbols, line_end)
            keys.append((first << _BITS | second) << _BITS | word)
        triples, triple_counts = np.unique(np.concatenate(keys), return_counts=True)
        pairs, pair_counts = np.unique(triples & (1 << 2 * _BITS) - 1, return_counts=True)
        singles = np.bincount(pairs & (1 << _BITS) - 1, minlength=line_end + 1) + 1.0
        totals = [np.concatenate([[0], np.cumsum(each)]) for each in (triple_counts, pair_counts)]
        return cls(words, triples, totals[0], pairs, totals[1], singles / singles.sum())

    def predict(self, symbols: Symbols, device: str = "cpu") -> Predictions:
        padded = np.concatenate([[self.line_end] * 2, symbols])
        return Predictions(np.log(self.chances(*_triples(padded, self.line_end))))

    def chances(self, first: Keys, second: Keys, word: Keys) -> NDArray[np.float64]:
        """Return p(word | first, second). A context of -1 is not known."""
        chance = _smooth(self.pairs, self.pair_counts, second, word, self.singles[word])
        return _smooth(self.triples, self.triple_counts, first << _BITS | second, word, chance)


def _triples(symbols: Symbols, line_end: int) -> tuple[Keys, Keys, Keys]:
    """No context crosses the end of a line."""
    second = symbols[1:-1]
    return np.where(second == line_end, line_end, symbols[:-2]), second, symbols[2:]


def _smooth(
    keys: Keys, totals: Keys, context: Keys, word: Keys, lower: NDArray[np.float64]
) -> NDArray[np.float64]:
    start, end = keys.searchsorted(context << _BITS), keys.searchsorted(context + 1 << _BITS)
    key = context << _BITS | word
    count = totals[keys.searchsorted(key, "right")] - totals[keys.searchsorted(key)]
    mass = np.maximum(count - _DISCOUNT, 0) + _DISCOUNT * (end - start) * lower
    return np.where(end > start, mass / np.maximum(totals[end] - totals[start], 1), lower)
