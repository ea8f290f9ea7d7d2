"""The protocol of word vectors."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from wordbench.errors import InputError
from wordbench.models import Model

if TYPE_CHECKING:
    from wordbench.vectors.queries import Answer, Searcher

Matrix = NDArray[np.float32]


@dataclass(eq=False, repr=False)
class WordVectors(Model):
    """A row of `vectors` for each of `words`, commonest first."""

    kind = "word vectors"

    words: list[str]
    vectors: Matrix
    output_vectors: Matrix | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        self.words = list(self.words)
        self.vectors = np.asarray(self.vectors, np.float32)
        if self.vectors.ndim != 2 or len(self.vectors) != len(self.words):
            shape = self.vectors.shape
            raise InputError(f"{len(self.words)} words cannot have vectors of shape {shape}.")
        # The extremes show any NaN or infinity, without a temporary as large as the matrix.
        if not np.isfinite([self.vectors.min(initial=0), self.vectors.max(initial=0)]).all():
            raise InputError("The vectors hold values that are not finite.")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self):,} x {self.dim})"

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self.index

    def __getitem__(self, word: str) -> Matrix:
        vector: Matrix = self.vectors[self.index[word]]
        return vector

    @property
    def dim(self) -> int:
        return int(self.vectors.shape[1])

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def find(self, words: Sequence[str], limit: int | None = None) -> list[list[int]]:
        """List each word's rows however it is spelt, commonest first, among the first `limit`."""
        rows: dict[str, list[int]] = {fold(word): [] for word in words}
        for row, folded in enumerate(map(fold, self.words[:limit])):
            if folded in rows:
                rows[folded].append(row)
        return [rows[fold(word)] for word in words]

    def lookup(
        self, words: Sequence[str], found: list[list[int]] | None = None
    ) -> tuple[Matrix, NDArray[np.bool_]]:
        """Return a vector for each word, and which words have one. `found` is what `find` gave."""
        rows = np.array([each[0] if each else -1 for each in found or self.find(words)], np.intp)
        known = rows >= 0
        vectors = np.zeros((len(words), self.dim), np.float32)
        vectors[known] = self.vectors[rows[known]]
        missing = np.flatnonzero(~known).tolist()
        if len(missing) and (built := self.compose([words[i] for i in missing])) is not None:
            vectors[missing], known[missing] = built, built.any(axis=1)
        return vectors, known

    def query(self, expression: str, top: int = 10, device: str = "cpu") -> list[tuple[str, float]]:
        """Return the words and cosines nearest a word or a sum like `king - man + woman`."""
        (answer,) = self.queries([expression], top, device)
        if answer.unknown:
            raise InputError(answer.unknown)
        return answer.neighbours

    def queries(
        self,
        expressions: Iterable[str],
        top: int = 10,
        device: str = "cpu",
        threads: int | None = None,
    ) -> Iterator["Answer"]:
        """Stream the answers to any number of queries, which are searched in batches."""
        return self._searcher.answers(expressions, top, device, threads)

    @cached_property
    def _searcher(self) -> "Searcher":
        from wordbench.vectors.queries import Searcher

        return Searcher(self)

    def compose(self, words: Sequence[str]) -> Matrix | None:
        """Build vectors for words outside the vocabulary, if the model can."""
        return None

    def save(self, path: str | PathLike[str], format: str | None = None) -> None:
        """Write `word2vec-binary`, `word2vec-text`, `glove` or `wordbench`, or go by suffix."""
        from wordbench.vectors.writing import write_vectors

        write_vectors(self, Path(path).expanduser(), format)


def fold(word: str) -> str:
    """Merge letter cases as gensim does, and apostrophes and accents as the tokenizer does."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word.replace("’", "'"))
    return word.upper()


def unit_rows(vectors: Matrix) -> Matrix:
    """Scale each row to length 1. A row of zeros stays, and so has the cosine 0 with any other."""
    with np.errstate(over="ignore"):
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    if (extreme := (lengths > 1e18) | (lengths < 1e-18)).any():  # the squares left float32's range
        lengths = lengths.astype(np.float64)
        lengths[extreme] = np.linalg.norm(vectors[extreme].astype(np.float64), axis=1)
        lengths[lengths == 0] = 1
    return np.asarray(vectors / lengths[:, None], np.float32)
