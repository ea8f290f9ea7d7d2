"""Rankers that learn nothing: by frequency, by a lexicon, by length and by chance."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordbench import Context, Input, Ranker, Trainer, option
from wordbench.ranking.data import Rankings, Substitution, WordValues, words_of


@dataclass(eq=False, repr=False)
class WordListRanker(Ranker):
    values: dict[str, float]
    missing: float
    by_words: bool
    """Whether a phrase that is not listed scores as its worst word."""

    def score(self, substitutions: Sequence[Substitution], device: str) -> NDArray[np.floating]:
        return np.array([self._score(each) for item in substitutions for each in item.candidates])

    def _score(self, candidate: str) -> float:
        if candidate.lower() in self.values or not self.by_words:
            return self.values.get(candidate.lower(), self.missing)
        return min(self.values.get(word, self.missing) for word in words_of(candidate))


@dataclass(eq=False, repr=False)
class LengthRanker(Ranker):
    per_character: float

    def score(self, substitutions: Sequence[Substitution], device: str) -> NDArray[np.floating]:
        lengths = [len(each) for item in substitutions for each in item.candidates]
        return np.multiply(lengths, float(self.per_character))


class Untrained(Trainer):
    takes = Rankings
    makes = Ranker


class ByList(Untrained):
    source: str
    phrases: bool = option(False, "Score a phrase as its worst word, and not as unknown")

    def inputs(self) -> Mapping[str, Input]:
        return {"list": Input(self.source, kind=WordValues)}


class Frequency(ByList):
    """Ranks the more frequent candidate first."""

    name = "frequency"

    source: str = option("freq-web1t", "freq-web1t, subtlex-us or a file of words and counts")

    def fit(self, data: Rankings, context: Context) -> Ranker:
        counts = context.inputs["list"].values
        logs = {word: math.log10(1 + max(count, 0)) for word, count in counts.items()}
        return WordListRanker(logs, 0, self.phrases)


class Lexicon(ByList):
    """Ranks first the candidate that a lexicon calls less complex."""

    name = "lexicon"

    source: str = option("word-complexity-lexicon", "Or aoa-kuperman, or a file")

    def fit(self, data: Rankings, context: Context) -> Ranker:
        ease = {word: -value for word, value in context.inputs["list"].values.items()}
        return WordListRanker(ease, min(ease.values()) - 1, self.phrases)


class Length(Untrained):
    """Ranks the shorter candidate first."""

    name = "length"

    def fit(self, data: Rankings, context: Context) -> Ranker:
        return LengthRanker(-1)


class Chance(Untrained):
    """Scores all candidates alike, so that the task orders them at random."""

    name = "chance"

    def fit(self, data: Rankings, context: Context) -> Ranker:
        return LengthRanker(0)
