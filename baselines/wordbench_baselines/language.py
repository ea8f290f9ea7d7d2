"""Language models that only count."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordbench import Context, Corpus
from wordbench.language import LanguageModel, LanguageTrainer, Predictions, Symbols, symbol_blocks
from wordbench.ngrams import Trigrams


@dataclass(eq=False, repr=False)
class Unigrams(LanguageModel):
    log_chances: NDArray[np.float64]

    def predict(self, symbols: Symbols, device: str = "cpu") -> Predictions:
        return Predictions(self.log_chances[symbols])


class Unigram(LanguageTrainer):
    """Each word's share of the text, with one added to every count."""

    name = "unigram"

    def fit(self, data: Corpus, context: Context) -> Unigrams:
        words = self.vocabulary(data)
        counts = np.ones(len(words) + 2)
        for block in symbol_blocks(data, len(words)):
            counts += np.bincount(block, minlength=len(counts))
        return Unigrams(words, np.log(counts / counts.sum()))


class Trigram(LanguageTrainer):
    """Trigrams with interpolated Kneser-Ney smoothing, counted in memory."""

    name = "trigram"

    def fit(self, data: Corpus, context: Context) -> Trigrams:
        return Trigrams.count(data, self.min_count, self.max_words)
