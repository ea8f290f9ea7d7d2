"""Read the `.bin` models of Facebook's fastText, from 2017 on."""

import re
import struct
from pathlib import Path
from typing import IO, Any

import numpy as np

from wordbench.errors import InputError
from wordbench.vectors.model import Matrix, WordVectors
from wordbench.vectors.subwords import SubwordVectors

MARK = (793712314).to_bytes(4, "little")

_ENTRY = re.compile(rb"([^\0]{0,65536})\0.{9}", re.DOTALL)  # a word, its count and its type
_END_OF_LINE = "</s>"  # the one word without n-grams
_SUPERVISED = 3
_LONGEST_NGRAM = 64
_LARGEST = 1e30  # so that a word's rows can be summed
_BLOCK = 1 << 22
_WORDS_AT_ONCE = 1 << 14


class FacebookFile:
    """`start` is what has been read of `file`. Memory grows only with the bytes that come."""

    def __init__(self, start: bytes, file: IO[bytes], path: Path) -> None:
        self._data, self._file, self._path = bytearray(start), file, path
        _, version, self._dim, *_, kind, self._buckets, self._min_n, self._max_n = self._take(
            "<13i"
        )
        *_, self._entries, self._words, _, _, self._pruned = self._take("<id3i2q")
        if version == 11 and kind == _SUPERVISED:
            self._max_n = 0  # as fastText itself reads those
        sound = 0 < self._words <= self._entries and self._dim > 0 <= self._buckets
        if version not in (11, 12) or not sound or self._max_n > _LONGEST_NGRAM:
            raise InputError(f"{path} is a fastText model of an unknown version, or is damaged.")

    def words(self) -> list[bytes]:
        """Read the vocabulary. A classifier's labels follow its words, and are left out."""
        found: list[bytes] = []
        at = 0
        while len(found) < self._entries:
            if entry := _ENTRY.match(self._data, at):
                found.append(bytes(entry[1]))
                at = entry.end()
            elif len(self._data) - at > _BLOCK or not self._read_more():
                raise self._cut(self._entries, len(found), "words")
        del self._data[:at]
        return found[: self._words]

    def model(self, words: list[str]) -> WordVectors:
        """Read the rows that follow the vocabulary."""
        quantised, rows, dim = self._take("<?2q")
        if quantised or self._pruned > 0:
            raise InputError(f"{self._path} is a quantised fastText model. Use its .bin.")
        if (rows, dim) != (self._words + self._buckets, self._dim):
            raise InputError(f"{self._path} is damaged: its header and its matrix disagree.")
        while len(self._data) < 4 * rows * dim:
            if not self._read_more():
                raise self._cut(rows, len(self._data) // (4 * dim), "rows")
        matrix = np.frombuffer(self._data, "<f4", rows * dim).reshape(rows, dim)
        if not -_LARGEST < matrix.min() <= matrix.max() < _LARGEST:
            raise InputError(f"{self._path} is damaged: a value is huge, or not a number.")
        own, ngrams = np.split(matrix, [self._words])
        sizes = max(self._min_n, 1), self._max_n, self._buckets
        if not self._buckets or sizes[0] > sizes[1]:
            return WordVectors(words, own)
        _add_ngrams(words, own, ngrams, *sizes)
        return SubwordVectors(words, own, *sizes, np.arange(self._buckets), ngrams)

    def _take(self, layout: str) -> tuple[Any, ...]:
        size = struct.calcsize(layout)
        if len(self._data) < size:
            self._read_more()
        if len(self._data) < size:
            raise InputError(f"{self._path} is a fastText model that is cut short.")
        values = struct.unpack_from(layout, self._data)
        self._data = self._data[size:]  # a copy, so that the matrix starts aligned
        return values

    def _read_more(self) -> bool:
        more = self._file.read(_BLOCK)
        self._data += more
        return bool(more)

    def _cut(self, promised: int, found: int, what: str) -> InputError:
        return InputError(
            f"{self._path}: the header promises {promised:,} {what}, and there are {found:,}."
        )


def _add_ngrams(words: list[str], own: Matrix, ngrams: Matrix, *sizes: int) -> None:
    """Make each word's row the mean of itself and its n-grams' rows."""
    from scipy import sparse

    from wordbench.vectors.hashing import ngram_buckets

    for first in range(0, len(words), _WORDS_AT_ONCE):
        part = slice(first, first + _WORDS_AT_ONCE)
        starts, buckets = ngram_buckets(words[part], *sizes)
        lengths = np.diff(starts)
        has_ngrams = np.array([word != _END_OF_LINE for word in words[part]], np.float32)
        entries = np.repeat(has_ngrams, lengths), buckets, starts
        own[part] += sparse.csr_array(entries, (len(lengths), len(ngrams))) @ ngrams
        own[part] /= 1 + (has_ngrams * lengths)[:, None]
