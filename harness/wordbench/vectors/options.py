"""Options that trainers of word vectors share, so that a baseline gets the same settings."""

from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from wordbench.contracts import Trainer, option
from wordbench.corpus.corpus import LINE_END, Corpus, Vocabulary
from wordbench.corpus.encoder import DocumentEncoder
from wordbench.errors import InputError
from wordbench.models import Model
from wordbench.vectors.model import WordVectors

CBOW_RATE = 0.05


def _has_neighbours(data: Corpus) -> bool:
    return any((np.maximum(ids[:-1], ids[1:]) < LINE_END).any() for ids in data.blocks(1 << 12))


class Windowed(Trainer):
    dim: int = option(100, "Length of a vector", ge=1, le=65_536)
    window: int = option(5, "Largest distance from a word to its context", ge=1, le=1000)


class VectorTrainer(Windowed):
    """Makes word vectors from text."""

    takes = Corpus
    makes: ClassVar[type[Model]] = WordVectors

    min_count: int = option(5, "Rarer words are left out", ge=1)
    max_words: int = option(
        5_000_000, "At most this many of the commonest words are kept", ge=1, le=1 << 27
    )

    def vocabulary(self, data: Corpus) -> Vocabulary:
        return data.vocabulary(self.min_count, self.max_words)

    def check(self, data: Corpus) -> None:
        data.require_order()
        data.vocabulary(self.min_count, max_words=1)
        if self.makes is WordVectors and not _has_neighbours(data):
            raise InputError("no line holds two words, and a window never crosses a line.")


class Predicting(Windowed):
    """Learns by prediction, with the settings of word2vec."""

    epochs: int = option(5, "Passes over the corpus", ge=1)
    rate: float = option(0.025, "First learning rate; it falls in a line to nearly 0", gt=0)
    sample: float = option(1e-3, "Threshold for thinning frequent words; 0 keeps all", ge=0, lt=1)
    negative: int = option(5, "Negatives for each positive; 0 by default with hs", ge=0, le=1000)
    noise_power: float = option(0.75, "Negatives follow count to this power", ge=-4, le=4)
    hs: bool = option(False, "Train a hierarchical softmax")

    @model_validator(mode="after")
    def _has_an_objective(self) -> Self:
        if self.hs and "negative" not in self.model_fields_set:
            values: Any = vars(self)
            values["negative"] = 0
        if not self.negative and not self.hs:
            raise ValueError("negative is 0 and hs is false, so there is nothing to learn from.")
        return self


class Word2VecTrainer(Predicting, VectorTrainer):
    """Predicts the words of a text."""


class FastTextTrainer(Word2VecTrainer):
    """The settings of Facebook's skip-gram with subwords."""

    rate: float = option(0.05, "First learning rate; it falls in a line to nearly 0", gt=0)
    sample: float = option(1e-4, "Threshold for thinning frequent words; 0 keeps all", ge=0, lt=1)
    noise_power: float = option(0.5, "Negatives follow count to this power", ge=-4, le=4)
    min_n: int = option(3, "Characters in the shortest n-gram", ge=1, le=64)
    max_n: int = option(6, "Characters in the longest n-gram", ge=1, le=64)
    buckets: int = option(2_000_000, "N-grams are hashed into this many rows", ge=1, lt=1 << 31)

    @classmethod
    def example(cls, folder: Path) -> Self:
        return cls(buckets=1000)

    @model_validator(mode="after")
    def _has_ngrams(self) -> Self:
        if self.min_n > self.max_n:
            raise ValueError("min_n is above max_n.")
        return self


class Doc2VecTrainer(Word2VecTrainer):
    """The settings of paragraph vectors."""

    makes = DocumentEncoder

    epochs: int = option(20, "Passes over the corpus, and over a new document", ge=1)
    context: bool = option(
        False,
        "Predict from the document and nearby words (PV-DM), not the document alone (PV-DBOW)",
    )
