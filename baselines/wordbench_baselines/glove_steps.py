"""GloVe's AdaGrad step, as in the reference program."""

import math

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels import inline, kernel, simd
from wordbench.kernels.simd import LANES

Floats = NDArray[np.float32]

ENTRY = np.dtype(
    [("row", np.int32), ("column", np.int32), ("log", np.float32), ("weight", np.float32)]
)
_AHEAD = 3


@inline
def _descend(
    table: Floats, own: int, width: int, at: int, value: simd.Vector, step: simd.Vector
) -> None:
    squares = simd.load(table, own + width, at)
    simd.store(table, own, at, value - step / simd.sqrt(squares))
    simd.store(table, own + width, at, squares + step * step)


@kernel
def train_entries(
    entries: NDArray[np.void], side: int, table: Floats, biases: Floats, rate: float
) -> float:
    """Train the entries (side 0) or their mirror images (side 1), and return the sum of losses.

    `table[word, side]` holds a vector and its sums of squared steps, for the word (side 0) and
    the context (side 1). `biases[word, side]` holds the same for the bias.
    """
    width, loss = table.shape[3], 0.0
    for i in range(len(entries)):
        entry, later = entries[i], entries[min(i + _AHEAD, len(entries) - 1)]
        if side and entry["row"] == entry["column"]:
            continue
        left, right = _places(entry["row"], entry["column"], side, width)
        coming = _places(later["row"], later["column"], side, width)
        products = simd.zeros(1)
        for at in range(0, width, LANES):
            products += simd.load(table, left, at) * simd.load(table, right, at)
        of_left, of_right = biases[entry["row"], side], biases[entry["column"], 1 - side]
        error = (
            simd.lane(simd.running_sums(products), LANES - 1)
            + of_left[0]
            + of_right[0]
            - entry["log"]
        )
        slope = entry["weight"] * error
        loss += slope * error / 2
        for at in range(0, width, LANES):
            simd.prefetch(table, coming, at)
            simd.prefetch(table, coming, at + width)
            first, second = simd.load(table, left, at), simd.load(table, right, at)
            _descend(table, left, width, at, first, second * (rate * slope))
            _descend(table, right, width, at, second, first * (rate * slope))
        for bias in (of_left, of_right):  # biases take no learning rate
            bias[0] -= slope / math.sqrt(bias[1])
            bias[1] += slope * slope
    return loss


@inline
def _places(row: int, column: int, side: int, width: int) -> tuple[int, int]:
    return (4 * row + 2 * side) * width, (4 * column + 2 - 2 * side) * width
