"""How often each word is assigned to each topic: a row for each word, in a pool of 16-bit cells.

`places[word]` is the row's start and its form:

- `DENSE`: a count for each topic, padded to `width`.
- `WIDE`: for a word that occurs 65,536 times or more, the counts' low halves, then their high ones.
- n > 0: sparse, with n topics and then their n counts. A slot whose count is 0 is free.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.bags import Words
from wordbench.kernels import Integer, inline, kernel, simd
from wordbench.kernels.simd import LANES

DENSE, WIDE = 0, -1
SLOTS = 16
"""Rows grow by multiples of this, which is a whole number of registers on any processor."""


def whole_slots(count: int) -> int:
    return (count + SLOTS - 1) // SLOTS * SLOTS


_whole_slots = inline(whole_slots)


class Rows(NamedTuple):
    pool: NDArray[np.uint16]
    places: NDArray[np.int64]
    topics: int
    width: int
    most_slots: int
    """A sparse row that needs more becomes dense."""
    end: NDArray[np.int64]
    """Holds the first free cell of this thread's part of the pool."""

    @classmethod
    def over(cls, pool: NDArray[np.uint16], places: NDArray[np.int64], topics: int) -> Self:
        """For reading only."""
        return cls(pool, places, topics, whole_slots(topics), 0, np.zeros(1, np.int64))


@inline
def cells(rows: Rows, form: int) -> int:
    return 2 * form if form > 0 else rows.width * (1 - form)


@inline
def fetch(rows: Rows, word: Integer) -> None:
    for at in range(0, cells(rows, rows.places[word, 1]), simd.CACHE_LINE // 2):
        simd.prefetch(rows.pool, rows.places[word, 0], at)


@inline
def change(rows: Rows, word: Integer, topic: Integer, step: int) -> None:
    """Add `step`, 1 or -1, to a count."""
    pool, start, form = rows.pool, rows.places[word, 0], rows.places[word, 1]
    if form == DENSE:
        pool[np.uint64(start + topic)] += step
    elif form == WIDE:
        low, high = start + topic, start + rows.width + topic
        count = np.int64(pool[low]) + (np.int64(pool[high]) << 16) + step
        pool[low], pool[high] = count & 0xFFFF, count >> 16
    else:
        slot = _find(pool, start, form, topic)
        if slot >= 0:
            pool[np.uint64(start + form + slot)] += step
        else:
            _enter(rows, word, topic)


@inline
def _find(pool: NDArray[np.uint16], start: int, slots: int, topic: Integer) -> int:
    for at in range(0, slots, LANES):
        same = simd.equal_lanes(simd.load(pool, start, at), topic)
        same &= ~simd.equal_lanes(simd.load(pool, start + slots, at), 0.0)
        if same:
            return at + simd.lowest_bit(same)  # type: ignore[no-any-return]
    return -1


@kernel
def _enter(rows: Rows, word: Integer, topic: Integer) -> None:
    """Give a new topic the count 1, moving the row to the pool's end if it is full."""
    pool, start, slots = rows.pool, rows.places[word, 0], rows.places[word, 1]
    for at in range(0, slots, LANES):
        free = simd.equal_lanes(simd.load(pool, start + slots, at), 0.0)
        if free:
            slot = start + at + simd.lowest_bit(free)
            pool[slot], pool[slot + slots] = topic, 1
            return
    form = min(_whole_slots(slots + slots // 4 + 1), rows.most_slots)
    form, moved = form if form > slots else DENSE, rows.end[0]
    _write(rows, word, moved, form, pool[start : start + slots], pool[start + slots :])
    if form == DENSE:
        pool[moved + topic] = 1
    else:
        pool[moved + slots], pool[moved + form + slots] = topic, 1


@inline
def _write(
    rows: Rows,
    word: Integer,
    start: int,
    form: int,
    topics: NDArray[np.uint16],
    counts: NDArray[np.uint16],
) -> None:
    """Make a row that ends the used part of the pool."""
    rows.places[word, 0], rows.places[word, 1], rows.end[0] = start, form, start + cells(rows, form)
    rows.pool[start : rows.end[0]] = 0
    for slot in range(len(topics)):
        if form == DENSE:
            rows.pool[start + topics[slot]] = counts[slot]
        else:
            rows.pool[start + slot], rows.pool[start + form + slot] = topics[slot], counts[slot]


@kernel
def tidy(rows: Rows, words: NDArray[np.int64], start: int, spare: NDArray[np.uint16]) -> None:
    """Close the gaps between the rows of `words`, which come in the order of their starts.

    Each row takes the one form that its counts decide, with its topics in order. So a chain that
    is rebuilt from its assignments goes on exactly as the original does.
    """
    pool, topics, counts = rows.pool, spare[0], spare[1]
    rows.end[0] = start
    for word in words:
        old, form = rows.places[word]
        used = 0
        if form > 0:
            for slot in range(old, old + form):
                if pool[slot + form]:
                    at = used
                    while at and topics[at - 1] > pool[slot]:
                        topics[at], counts[at] = topics[at - 1], counts[at - 1]
                        at -= 1
                    topics[at], counts[at], used = pool[slot], pool[slot + form], used + 1
        else:
            for at in range(0, rows.width, LANES):
                used += simd.count_at_least(simd.load(pool, old, at), 1.0)
            if form == WIDE or used > rows.most_slots:
                new = rows.places[word, 0] = rows.end[0]
                rows.end[0] += cells(rows, form)
                for at in range(cells(rows, form) if new < old else 0):
                    pool[np.uint64(new + at)] = pool[np.uint64(old + at)]
                continue
            used = 0
            for topic in range(rows.width):
                topics[used], counts[used] = topic, pool[old + topic]
                used += counts[used] > 0
        _write(rows, word, rows.end[0], _whole_slots(max(used, 1)), topics[:used], counts)


@inline
def _entry(rows: Rows, word: int, slot: int) -> tuple[int, int]:
    start, form = rows.places[word]
    if form > 0:
        return np.int64(rows.pool[start + slot]), np.int64(rows.pool[start + form + slot])  # type: ignore[return-value]
    high = np.int64(rows.pool[start + rows.width + slot]) if form == WIDE else 0
    return slot, np.int64(rows.pool[start + slot]) + (high << 16)  # type: ignore[return-value]


@inline
def _slots(rows: Rows, word: int) -> int:
    return rows.places[word, 1] if rows.places[word, 1] > 0 else rows.width


@kernel
def unpack(rows: Rows, words: Words, counts: NDArray[np.float64]) -> None:
    for i, word in enumerate(words):
        for slot in range(_slots(rows, word)):
            topic, count = _entry(rows, word, slot)
            if count:
                counts[i, topic] = count


@kernel
def tally(rows: Rows, histogram: NDArray[np.int64], large: NDArray[np.int64]) -> int:
    """Tally the counts. Those past the histogram are listed in `large`; returns how many."""
    listed = 0
    for word in range(len(rows.places)):
        start, form = rows.places[word]
        for at in range(0, _slots(rows, word), LANES):
            empty = simd.equal_lanes(simd.load(rows.pool, start + max(form, 0), at), 0.0)
            left = (1 << LANES) - 1 - (0 if form == WIDE else empty)
            while left:
                count, left = _entry(rows, word, at + simd.lowest_bit(left))[1], left & (left - 1)
                if count >= len(histogram):
                    large[listed], listed = count, listed + 1
                elif count:
                    histogram[count] += 1
    return listed
