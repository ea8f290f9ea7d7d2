"""Small data of each built-in kind, with models that are right about it or know nothing.

All comes from one table of words: a row is a theme, and a column is a relation.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordbench.contracts import Data
from wordbench.corpus.corpus import Corpus
from wordbench.corpus.datasets import TextDataset
from wordbench.corpus.layouts import as_document
from wordbench.graphs import Graph, NodeVectors
from wordbench.language import LanguageModel, Predictions, Symbols
from wordbench.models import Model
from wordbench.ranking.data import Rankings, Substitution, WordValues
from wordbench.ranking.model import Ranker
from wordbench.topics.model import DenseTopics
from wordbench.vectors.model import WordVectors
from wordbench.vectors.questions import Analogies, Labelled, WordPairs

_TABLE = {
    "positive": "joy good love great happy beautiful wonderful excellent",
    "negative": "bad sad hate ugly awful painful terrible miserable",
    "neutral": "list table usual number report general ordinary information",
    "animal": "cat dog bird horse rabbit giraffe elephant crocodile",
    "person": "man king woman queen doctor teacher musician scientist",
    "food": "egg rice bread apple cheese carrot sandwich chocolate",
}
THEMES = {theme: words.split() for theme, words in _TABLE.items()}
WORDS = [word for words in THEMES.values() for word in words]
_ROW, _COLUMN = np.divmod(np.arange(len(WORDS)), len(WORDS) // len(THEMES))
_PAIRS = list(itertools.combinations(range(len(WORDS)), 2))


def _corpus(folder: Path) -> Corpus:
    random = np.random.default_rng(0)
    texts = [
        (split, "the sample", [theme, as_document(" ".join(random.choice(words, 24)))])
        for split, rounds in (("train", 20), ("validation", 3), ("test", 5))
        for theme, words in list(THEMES.items()) * rounds
    ]
    TextDataset().write(folder, texts)  # type: ignore[arg-type]
    return Corpus.open(folder)


def _graph(folder: Path) -> Graph:
    edges = [(a, b) for a, b in _PAIRS if _ROW[a] == _ROW[b] or b == a + 1]
    return Graph.of(WORDS, edges, np.ones(len(edges)), False, list(enumerate(_ROW)))


def _pairs(folder: Path) -> WordPairs:
    ratings = [8.0 * (_ROW[a] == _ROW[b]) + 2.0 * (_COLUMN[a] == _COLUMN[b]) for a, b in _PAIRS]
    firsts, seconds = ([WORDS[each] for each in side] for side in zip(*_PAIRS, strict=True))
    return WordPairs(firsts, seconds, [float(each) for each in ratings])


def _analogies(folder: Path) -> Analogies:
    return Analogies.of(
        (section, (one[0], one[column], other[0]), [other[column]])
        for column, section in ((1, "meaning"), (2, "grammar"))
        for one, other in itertools.permutations(THEMES.values(), 2)
    )


def _labelled(folder: Path) -> Labelled:
    return Labelled(WORDS, [theme for theme, words in THEMES.items() for _ in words])


def _rankings(folder: Path) -> Rankings:
    random = np.random.default_rng(0)

    def rows(verb: str) -> list[list[object]]:
        drawn = [(words, random.permutation(8)[:4]) for words in list(THEMES.values()) * 4]
        return [
            [
                f"They {verb} the",
                words[columns[0]],
                f"{number} times.",
                [words[column] for column in columns],
                (columns.argsort().argsort() + 1).tolist(),
            ]
            for number, (words, columns) in enumerate(drawn)
        ]

    return Rankings({"train": rows("saw"), "test": rows("named")})


def _values(folder: Path) -> WordValues:
    return WordValues({word: 10.0 - len(word) / 2 for word in WORDS})


DATA: dict[type[Data], Callable[[Path], Data]] = {
    Corpus: _corpus,
    Graph: _graph,
    WordPairs: _pairs,
    Analogies: _analogies,
    Labelled: _labelled,
    Rankings: _rankings,
    WordValues: _values,
}


@dataclass(eq=False)
class _SampleRanker(Ranker):
    ease: dict[str, float]

    def score(self, substitutions: Sequence[Substitution], device: str) -> NDArray[np.floating]:
        return np.array([self.ease.get(c, 0) for item in substitutions for c in item.candidates])


@dataclass(eq=False)
class _SampleBigrams(LanguageModel):
    weights: NDArray[np.float64]

    def predict(self, symbols: Symbols, device: str = "cpu") -> Predictions:
        chances = self.weights / self.weights.sum(axis=1, keepdims=True)
        return Predictions(np.log(chances[np.append(self.line_end, symbols[:-1]), symbols]))


def models(noise: int | None = None, words: list[str] = WORDS) -> list[Model]:
    """Return a model of each built-in kind. With a seed for `noise`, they know nothing."""

    def made(right: NDArray[np.floating]) -> NDArray[np.float64]:
        if noise is None:
            return np.asarray(right, np.float64)
        return np.random.default_rng(noise).exponential(size=right.shape)

    rows, columns = np.eye(_ROW.max() + 1)[_ROW], np.eye(_COLUMN.max() + 1)[_COLUMN]
    vectors = made(np.hstack([2 * rows, columns])) - 0.2
    topics = made(rows + 0.01).astype(np.float32)
    follows = made(np.pad(rows @ rows.T + 0.01, (0, 2), constant_values=0.1))
    return [
        WordVectors(words, vectors.astype(np.float32)),
        NodeVectors(words, vectors.astype(np.float32)),
        DenseTopics(words, {"tokens": "words", "case": "lower"}, np.full(len(THEMES), 0.1), topics),
        _SampleRanker(dict(zip(words, made(-1.0 * _COLUMN).tolist(), strict=True))),
        _SampleBigrams(words, follows),
    ]
