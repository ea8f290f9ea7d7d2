"""A prepared corpus: for each split, a file of word ids, where 0 is the commonest word."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wordbench.contracts import Data
from wordbench.errors import InputError
from wordbench.files import read_json

Ids = NDArray[np.uint32]

LINE_END = 0xFFFFFFFE
DOCUMENT_END = 0xFFFFFFFF
"""It ends the line too. An id is a word if it is under `LINE_END`."""

WORD_SEPARATOR = "\x1f"
BLOCK = 1 << 18


@dataclass(frozen=True)
class Vocabulary:
    """The commonest words. A corpus's ids index it, and those past its end are left out."""

    words: list[str]
    counts: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.words)


@dataclass(frozen=True)
class Corpus(Data):
    """One split of a corpus, `train` at first. Nothing is in memory until it is asked for."""

    kind = "text"

    folder: Path
    splits: dict[str, dict[str, int]]
    tokenised: dict[str, str] | None
    """The options `tokens` and `case` that made it, or None for bags of words without order."""
    name: str = "train"

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(folder, **read_json(folder / "corpus.json"))

    def for_training(self) -> Self:
        return replace(self, splits={k: v for k, v in self.splits.items() if k != "test"})

    def split(self, name: str) -> Self:
        if name not in self.splits:
            raise InputError(f"This corpus has no {name} split, only {', '.join(self.splits)}.")
        return replace(self, name=name)

    @property
    def token_count(self) -> int:
        return self.splits[self.name]["tokens"]

    @property
    def document_count(self) -> int:
        return self.splits[self.name]["documents"]

    @cached_property
    def length(self) -> int:
        """The number of ids, ends of lines and documents included."""
        return self._file.stat().st_size // 4

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How often each word occurs in the training split, in falling order."""
        return np.fromfile(self.folder / "counts", np.int64)

    @property
    def document_counts(self) -> NDArray[np.int64]:
        """How many documents of the training split hold each word."""
        return np.fromfile(self.folder / "document-counts", np.int64)

    @property
    def has_labels(self) -> bool:
        return self.splits[self.name]["labels"] == self.document_count

    def labels(self) -> Iterator[str]:
        """Stream the label of each document."""
        with (self.folder / f"{self.name}.labels").open(encoding="ascii") as file:
            yield from map(json.loads, file)

    def words(self, count: int | None = None) -> list[str]:
        """Return the first `count` words. Those that only other splits hold come last."""
        ends = np.fromfile(self.folder / "word-ends", np.int64, -1 if count is None else count)
        with (self.folder / "words").open("rb") as file:
            return file.read(ends[-1] if len(ends) else 0).decode().split(WORD_SEPARATOR)[:-1]

    def require_order(self) -> None:
        if not self.tokenised:
            raise InputError("it needs words in their order, and this is a bag of words.")

    def vocabulary(self, min_count: int = 1, max_words: int | None = None) -> Vocabulary:
        size = int(np.count_nonzero(self.counts[:max_words] >= min_count))
        if not self.token_count:
            raise InputError("there are no words to train on.")
        if not size:
            raise InputError(
                f"min_count is {min_count}, but the commonest word occurs {self.counts[0]} times."
            )
        return Vocabulary(self.words(size), self.counts[:size])

    def read(self, start: int, count: int) -> Ids:
        """Read up to `count` ids. Mapping the file would count all of it as resident memory."""
        return np.fromfile(self._file, np.uint32, min(count, self.length - start), offset=4 * start)

    def blocks(self, size: int = BLOCK) -> Iterator[Ids]:
        """Stream the ids in blocks, which may end anywhere."""
        return read_blocks(self._file, size)

    def documents(self) -> Iterator[Ids]:
        """Stream the word ids of each document, empty ones included."""
        return self._spans(DOCUMENT_END)

    def lines(self) -> Iterator[Ids]:
        """Stream the word ids of each line, empty ones included."""
        return self._spans(LINE_END)

    def _spans(self, first_end: int) -> Iterator[Ids]:
        begun: list[Ids] = []
        for block in self.blocks():
            start = 0
            for end in np.flatnonzero(block >= first_end).tolist():
                span = np.concatenate([*begun, block[start:end]])
                yield span[span < LINE_END]
                begun, start = [], end + 1
            begun.append(block[start:])

    @property
    def _file(self) -> Path:
        return self.folder / f"{self.name}.ids"


def read_blocks(path: Path, size: int = BLOCK) -> Iterator[Ids]:
    with path.open("rb") as file:
        while len(block := np.fromfile(file, np.uint32, size)):
            yield block
