"""Kernels that find tokens in UTF-8 and give each distinct one a number."""

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.alphabet import ALONE, ENDS_LINE, JOINER, LETTER, MARK, SPACE
from wordbench.corpus.corpus import DOCUMENT_END, LINE_END, WORD_SEPARATOR, Ids
from wordbench.kernels import inline, kernel, simd

Bytes = NDArray[np.uint8]
Eights = NDArray[np.uint64]
"""A view of bytes in which item i is the eight that start at i."""
Spans = NDArray[np.int64]
"""A row per token: start, end and hash. An end of line or document has the end -1 or -2."""

PADDING = 8
_SEPARATOR = ord(WORD_SEPARATOR)
_LOOKAHEAD = 16


def eights(data: Bytes) -> Eights:
    return np.ndarray(len(data) - 7, "<u8", data, strides=(1,))


@inline
def _character(data: Bytes, at: int, roles: Bytes) -> tuple[int, int]:
    """Return the role of the character at `at`, and where the next starts."""
    first = np.uint64(data[np.uint64(at)])
    if first < 0x80:
        return roles[first], at + 1
    size = 2 + int(first >= 0xE0) + int(first >= 0xF0)
    point = np.int64(first) & (0x7F >> size)
    for following in range(1, size):
        point = point << 6 | (data[at + following] & 0x3F)
    return roles[point], at + size


@kernel
def find_tokens(data: Bytes, size: int, roles: Bytes, spans: Spans) -> int:
    """Fill `spans` from `size` bytes of valid UTF-8, followed by separators. Returns how many."""
    count = at = 0
    while at < size:
        start = at
        role, at = _character(data, at, roles)
        if role == LETTER:
            while True:
                role, after = _character(data, at, roles)
                if role > MARK and (role != JOINER or _character(data, after, roles)[0] > MARK):
                    break
                at = after
            end = at
        elif role == ALONE:
            while _character(data, at, roles)[0] == MARK:
                at = _character(data, at, roles)[1]
            end = at
        elif role > SPACE:
            end = -1 if role == ENDS_LINE else -2
        else:
            continue
        spans[count, 0], spans[count, 1] = start, end
        count += 1
    return count


@inline
def _piece(data: Eights, at: int, end: int) -> np.uint64:
    """Return up to eight bytes, without those from `end` on."""
    spare = np.uint64(8 * max(0, at + 8 - end))
    return data[at] << spare >> spare  # type: ignore[no-any-return]


@kernel
def number_tokens(
    data: Eights, spans: Spans, table: Eights, spelling: Eights, used: Spans, ids: Ids
) -> None:
    """Look each token up in an open hash table, adding those that are new.

    A slot holds a token's first eight bytes, then its length and id. `spelling` holds every word
    and a separator, word i from `used[i + 1]`. `used[0]` is the number of words.
    """
    mask = len(table) - 1
    for i in range(len(spans)):
        hashed = np.uint64(0)
        for at in range(spans[i, 0], spans[i, 1], 8):
            hashed = (hashed ^ _piece(data, at, spans[i, 1])) * np.uint64(0x9E3779B97F4A7C15)
            hashed ^= hashed >> np.uint64(32)
        spans[i, 2] = np.int64(hashed * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(32)) & mask
    for i in range(len(spans)):
        simd.prefetch(table, 2 * spans[min(i + _LOOKAHEAD, len(spans) - 1), 2], 0)
        start, end, slot = spans[i, 0], spans[i, 1], spans[i, 2]
        if end < 0:
            ids[i] = LINE_END if end == -1 else DOCUMENT_END
            continue
        head, length = _piece(data, start, end), end - start
        while True:
            entry = np.int64(table[slot, 1])
            word = int(entry & 0xFFFFFFFF)
            if entry == 0:
                word = _append(data, start, end, spelling, used)
                table[slot, 0], table[slot, 1] = head, length << 32 | word
                break
            alike = table[slot, 0] == head and entry >> 32 == length
            if alike and (length <= 8 or _same_tail(data, start, spelling, used[word + 1], length)):
                break
            slot = (slot + 1) & mask
        ids[i] = word


@inline
def _append(data: Eights, start: int, end: int, spelling: Eights, used: Spans) -> int:
    word: int = used[0]
    offset = used[word + 1] - start
    for at in range(start, end, 8):
        spelling[offset + at] = data[at]
    spelling[offset + end] = _SEPARATOR
    used[0], used[word + 2] = word + 1, offset + end + 1
    return word


@inline
def _same_tail(left: Eights, start: int, right: Eights, other: int, length: int) -> bool:
    for at in range(8, length, 8):
        if _piece(left, start + at, start + length) != _piece(right, other + at, other + length):
            return False
    return True


@kernel
def count_ids(ids: Ids, counts: NDArray[np.int64]) -> None:
    for each in ids:
        if each < LINE_END:
            counts[each] += 1


@kernel
def rename_ids(ids: Ids, names: Ids, document: int, seen: NDArray[np.int64]) -> int:
    """`seen` holds each word's number of documents, and the last of them. Returns the next one."""
    for i in range(len(ids)):
        if ids[i] < LINE_END:
            word = ids[i] = names[ids[i]]
            seen[word, 0] += seen[word, 1] != document
            seen[word, 1] = document
        document += ids[i] == DOCUMENT_END
    return document


@kernel
def reorder_words(
    words: Bytes,
    ends: NDArray[np.int64],
    order: NDArray[np.int64],
    moved: Bytes,
    moved_ends: NDArray[np.int64],
) -> None:
    size = 0
    for place, word in enumerate(order):
        for at in range(ends[word - 1] if word else 0, ends[word]):
            moved[size] = words[at]
            size += 1
        moved_ends[place] = size
