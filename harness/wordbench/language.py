"""The protocol of language models, and the options that their trainers share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordbench.contracts import Trainer, option
from wordbench.corpus.corpus import LINE_END, Corpus
from wordbench.models import Model

Symbols = NDArray[np.int64]
"""Numbers in a model's `words`. The next is any other word, and the one after it ends a line."""


class Predictor(Model):
    """Any model that gives a probability to text."""

    kind = "topic or language models"


class Predictions(NamedTuple):
    log_chances: NDArray[np.float64]
    """For each symbol, from a distribution that sums to 1 over all symbols."""
    of_sigmoids: NDArray[np.float64] | None = None
    """The same from the normalised sigmoids of the scores, if negative sampling trained them."""


@dataclass(eq=False, repr=False)
class LanguageModel(Predictor):
    kind = "language model"

    words: list[str]

    @property
    def unknown(self) -> int:
        return len(self.words)

    @property
    def line_end(self) -> int:
        return len(self.words) + 1

    def predict(self, symbols: Symbols, device: str = "cpu") -> Predictions:
        """Score each symbol, given those before it. The first follows the end of a line."""
        raise NotImplementedError

    def numbers(self, words: Sequence[str]) -> Symbols:
        """Return the symbol of each word."""
        index = {word: number for number, word in enumerate(self.words)}
        return np.array([index.get(word, self.unknown) for word in words], np.int64)


def symbol_blocks(corpus: Corpus, words: int, numbers: Symbols | None = None) -> Iterator[Symbols]:
    """Stream a corpus for a model of so many words, without its empty lines.

    `numbers` holds the symbol of each id, if the model's words are not the corpus's commonest.
    """
    after_word = False
    for block in corpus.blocks():
        is_word = block < LINE_END
        symbols = np.full(len(block), words + 1, np.int64)
        ids = block[is_word]
        symbols[is_word] = np.minimum(ids, words) if numbers is None else numbers[ids]
        yield symbols[is_word | np.append(after_word, is_word[:-1])]
        after_word = bool(is_word[-1])


class LanguageTrainer(Trainer):
    takes = Corpus
    makes: ClassVar[type[Model]] = LanguageModel

    min_count: int = option(1, "Rarer words become one unknown word", ge=1)
    max_words: int = option(
        10_000, "So do those past this many of the commonest", ge=1, le=2_000_000
    )

    def vocabulary(self, data: Corpus) -> list[str]:
        return data.vocabulary(self.min_count, self.max_words).words

    def check(self, data: Corpus) -> None:
        data.require_order()
        data.vocabulary(self.min_count, max_words=1)
