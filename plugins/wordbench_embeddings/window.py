"""A thread's own copy of the input vectors that are in its window.

A word's vector is its row, or the mean of its row and its n-grams'. It is built once as the word
enters the window, and its change is added to those rows once as the word leaves.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels import inline, simd
from wordbench.kernels.simd import LANES
from wordbench_embeddings.tile import Floats, Rows

STRIPE = tuple(range(0, 4 * LANES, LANES))
"""Copies are padded with zeros to whole stripes of registers, which one loop can then move."""
STRIDE = len(STRIPE) * LANES
_WORDS_AHEAD = 3


class Parts(NamedTuple):
    """Word w also has the input rows `rows[starts[w] : starts[w + 1]]`. Both may be empty."""

    starts: Rows
    rows: NDArray[np.int32]


NO_PARTS = Parts(np.empty(0, np.int64), np.empty(0, np.int32))


class Window(NamedTuple):
    inputs: Floats
    """The shared rows."""
    parts: Parts
    reach: int
    ring: Floats
    """The copies. Their number is a power of two, and position p has the row p modulo that."""
    entered: Floats
    """The copies as they were on entering."""


def open_window(inputs: Floats, parts: Parts, reach: int) -> Window:
    shape = 1 << (2 * reach + 1).bit_length(), -(-inputs.shape[1] // STRIDE) * STRIDE
    return Window(inputs, parts, reach, simd.aligned_zeros(shape), simd.aligned_zeros(shape))


@inline
def row_of(window: Window, position: int) -> int:
    return (position & len(window.ring) - 1) * window.ring.shape[1]  # type: ignore[no-any-return]


@inline
def slide(window: Window, words: Rows, count: int, centre: int) -> None:
    """Move on to `centre`. Call it for each from `-reach` to `count + reach`, both included."""
    leaving, entering = centre - window.reach - 1, centre + window.reach
    if leaving >= 0:
        _leave(window, words[leaving], row_of(window, leaving))
    if entering < count:
        upcoming = words[min(entering + _WORDS_AHEAD, count - 1)]
        _enter(window, words[entering], row_of(window, entering), upcoming)
        if len(window.parts.starts):
            following = words[min(entering + 1, count - 1)]
            _add_parts(window, words[entering], row_of(window, entering), following, upcoming)


@inline
def _enter(window: Window, word: int, row: int, upcoming: int) -> None:
    width = window.inputs.shape[1]
    for at in range(0, width, LANES):
        simd.prefetch(window.inputs, upcoming * width, at)
        value = simd.load(window.inputs, word * width, at)
        simd.store(window.ring, row, at, value)
        simd.store(window.entered, row, at, value)


@inline
def _add_parts(window: Window, word: int, row: int, following: int, upcoming: int) -> None:
    """Average in the n-grams, and meanwhile fetch those of the following word."""
    (starts, parts), width = window.parts, window.inputs.shape[1]
    simd.prefetch(parts, starts[upcoming], 0)
    simd.prefetch(parts, starts[upcoming], 16)
    own, next_ones = (
        parts[starts[word] : starts[word + 1]],
        parts[starts[following] : starts[following + 1]],
    )
    for at in range(0, width, LANES):
        for part in next_ones:
            simd.prefetch(window.inputs, part * width, at)
        total = simd.load(window.ring, row, at)
        for part in own:
            total += simd.load(window.inputs, part * width, at)
        mean = total * (1 / (len(own) + 1))
        simd.store(window.ring, row, at, mean)
        simd.store(window.entered, row, at, mean)


@inline
def _leave(window: Window, word: int, row: int) -> None:
    """As in fastText, each part takes the mean's whole step."""
    (starts, parts), width = window.parts, window.inputs.shape[1]
    first, last = (starts[word], starts[word + 1]) if len(starts) else (0, 0)
    for at in range(0, width, LANES):
        change = simd.load(window.ring, row, at) - simd.load(window.entered, row, at)
        simd.add_to(window.inputs, word * width, at, change)
        for part in parts[first:last]:
            simd.add_to(window.inputs, part * width, at, change)
