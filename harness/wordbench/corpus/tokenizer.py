"""Turn a stream of UTF-8 into ids, in memory that grows only with the number of distinct words."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.alphabet import Tokens, character_roles, normalise
from wordbench.corpus.corpus import BLOCK, WORD_SEPARATOR, Ids
from wordbench.corpus.scanning import PADDING, Spans, eights, find_tokens, number_tokens
from wordbench.errors import InputError

MAX_TOKEN_BYTES = 65_536
_PAD = WORD_SEPARATOR.encode() * PADDING
_LONGEST_JOINER = 3
_CHARACTER_START = re.compile(rb"[^\x80-\xbf]")


class BadText(InputError):
    """The message lacks the name of the text, which the tokenizer does not know."""


class Tokenizer:
    """Numbers each distinct spelling in the order of its first appearance."""

    def __init__(self, tokens: Tokens, limit: int) -> None:
        self._tokens, self._roles, self._limit = tokens, character_roles(tokens), limit
        self._table = np.zeros((2, 2), np.uint64)
        self._spelling = np.zeros(PADDING, np.uint8)
        self._used = np.zeros(2, np.int64)

    def __len__(self) -> int:
        return int(self._used[0])

    def encode(self, pieces: Iterable[bytes]) -> Iterator[Ids]:
        """Stream the ids of a text, which may be cut into pieces between any two characters."""
        waiting = bytearray()
        for piece in _shortened(pieces):
            waiting += piece
            if len(waiting) >= BLOCK:
                ids, taken = self._encode(bytes(waiting), final=False)
                del waiting[:taken]
                yield ids
        yield self._encode(bytes(waiting), final=True)[0]

    def normalised(self, lower: bool) -> tuple[bytes, Ids]:
        """Return the distinct words, each with a separator, and the word of each spelling."""
        spellings = self._words()
        words = normalise(spellings.decode(), self._tokens, lower).encode()
        if words == spellings:
            return words, np.arange(len(self), dtype=np.uint32)
        merged = Tokenizer("given", self._limit)
        merged._make_room(len(self), len(words))  # at once, rather than by doubling
        ids = np.concatenate(list(merged.encode([words])))
        return merged._words(), ids

    def _words(self) -> bytes:
        return self._spelling[: self._used[len(self) + 1]].tobytes()

    def _encode(self, text: bytes, final: bool) -> tuple[Ids, int]:
        try:
            text.decode()  # the kernels trust their bytes
        except UnicodeDecodeError as error:
            raise BadText(f"the text is not UTF-8 ({error.reason})") from None
        data = np.frombuffer(text + _PAD, np.uint8)
        spans = np.empty((len(text), 3), np.int64)  # only the rows that are written become memory
        spans = spans[: find_tokens(data, len(text), self._roles, spans)]
        if len(spans) and (lengths := spans[:, 1] - spans[:, 0]).max() > MAX_TOKEN_BYTES:
            start = spans[lengths.argmax(), 0]
            raise BadText(
                f"the token {text[start : start + 20].decode(errors='ignore')!r}... is longer "
                f"than the limit of {MAX_TOKEN_BYTES:,} bytes"
            )
        taken = len(text)
        if not final and len(spans) and spans[-1, 1] >= taken - _LONGEST_JOINER:
            taken, spans = spans[-1, 0], spans[:-1]  # it may go on in the next piece
        self._make_room(len(spans), len(text))
        ids = self._number(data, spans)
        if len(self) > self._limit:
            raise InputError(
                f"The text has more than {self._limit:,} distinct words, the limit set by the "
                "data option max_vocabulary."
            )
        return ids, taken

    def _number(self, data: NDArray[np.uint8], spans: Spans) -> Ids:
        ids = np.empty(len(spans), np.uint32)
        number_tokens(eights(data), spans, self._table, eights(self._spelling), self._used, ids)
        return ids

    def _make_room(self, tokens: int, size: int) -> None:
        """Allow for every one of the coming tokens to be new."""
        known, words = len(self), len(self) + tokens
        self._spelling = _grown(self._spelling, self._used[known + 1] + size + tokens + PADDING)
        self._used = _grown(self._used, words + 2)
        if 2 * words >= len(self._table):
            self._table = np.zeros((1 << (2 * words).bit_length(), 2), np.uint64)
            starts = self._used[1 : known + 2]
            spans = np.column_stack([starts[:-1], starts[1:] - 1, starts[1:]])
            data = np.frombuffer(self._words() + _PAD, np.uint8)
            self._used[0] = 0
            self._number(data, spans)


def _shortened(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Cut a long piece between characters, since its tokens take many times its memory."""
    for piece in pieces:
        start = 0
        while len(piece) - start > 2 * BLOCK:
            found = _CHARACTER_START.search(piece, start + BLOCK)
            end = found.start() if found else len(piece)
            yield piece[start:end]
            start = end
        yield piece[start:]


def _grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    if size <= len(array):
        return array
    larger = np.zeros(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger
