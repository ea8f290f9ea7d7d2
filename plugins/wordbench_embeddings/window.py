"""A thread's own copy of the input rows that are in its window.

A row is read once as its word enters the window, and its change is added once as the word leaves.
Two threads that hold the same frequent word would otherwise fight over it at every step.
"""

from typing import NamedTuple

from wordbench.kernels import inline, simd
from wordbench.kernels.simd import LANES
from wordbench_embeddings.tile import Floats, Rows

_WORDS_AHEAD = 3


class Window(NamedTuple):
    inputs: Floats
    """The shared rows."""
    reach: int
    ring: Floats
    """The copies. Their number is a power of two, and position p has the row p modulo that."""
    entered: Floats
    """The copies as they were on entering."""


def open_window(inputs: Floats, reach: int) -> Window:
    shape = 1 << (2 * reach + 1).bit_length(), inputs.shape[1]
    return Window(inputs, reach, simd.aligned_zeros(shape), simd.aligned_zeros(shape))


@inline
def row_of(window: Window, position: int) -> int:
    return (position & len(window.ring) - 1) * window.ring.shape[1]  # type: ignore[no-any-return]


@inline
def slide(window: Window, words: Rows, count: int, centre: int) -> None:
    """Move on to `centre`. Call it for each from `-reach` to `count + reach`, both included."""
    inputs, ring, entered, width = window.inputs, window.ring, window.entered, window.ring.shape[1]
    leaving, entering = centre - window.reach - 1, centre + window.reach
    if leaving >= 0:
        row, shared = row_of(window, leaving), words[leaving] * width
        for at in range(0, width, LANES):
            simd.add_to(inputs, shared, at, simd.load(ring, row, at) - simd.load(entered, row, at))
    if entering < count:
        row, shared = row_of(window, entering), words[entering] * width
        upcoming = words[min(entering + _WORDS_AHEAD, count - 1)] * width
        for at in range(0, width, LANES):
            simd.prefetch(inputs, upcoming, at)
            value = simd.load(inputs, shared, at)
            simd.store(ring, row, at, value)
            simd.store(entered, row, at, value)
