"""Stream a corpus as blocks of whole documents, in another vocabulary."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.corpus import DOCUMENT_END, Ids

Words = NDArray[np.int32]


class Bags(NamedTuple):
    """Document i holds `words[starts[i] : starts[i + 1]]`, which may be nothing."""

    words: Words
    starts: NDArray[np.int64]

    @property
    def documents(self) -> NDArray[np.int64]:
        """The document of each token."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def only(self, tokens: NDArray[np.bool_]) -> "Bags":
        """Keep the chosen tokens, and every document."""
        return Bags(self.words[tokens], np.flatnonzero(tokens).searchsorted(self.starts))

    def of(self, documents: NDArray[np.bool_]) -> "Bags":
        """Keep the chosen documents, whole."""
        sizes = np.diff(self.starts)
        starts = np.concatenate([[0], np.cumsum(sizes[documents])])
        return Bags(self.words[np.repeat(documents, sizes)], starts)

    def each(self) -> Iterator[Words]:
        return (self.words[start:end] for start, end in itertools.pairwise(self.starts.tolist()))


def renaming(words: Sequence[str], index: Mapping[str, int]) -> Words:
    """Return the number in `index` of each word, or -1."""
    return np.array([index.get(word, -1) for word in words], np.int32)


def bags_of(blocks: Iterable[Ids], names: Words) -> Iterator[Bags]:
    """Rename ids by `names`, dropping those that it maps to -1 or does not reach."""
    names = np.append(names, np.int32(-1))
    begun: list[Words] = []
    for block in blocks:
        renamed = names.take(np.minimum(block, len(names) - 1))
        kept, ends = renamed >= 0, np.flatnonzero(block == DOCUMENT_END)
        if len(ends):
            ends = np.flatnonzero(kept).searchsorted(ends) + sum(map(len, begun))
            words = np.concatenate([*begun, renamed[kept]])
            yield Bags(words[: ends[-1]], np.concatenate([[0], ends]))
            begun = [words[ends[-1] :].copy()]
        else:
            begun.append(renamed[kept])
