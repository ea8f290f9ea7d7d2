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
_AHEAD = 2


@inline
def _descend(
    table: Floats, own: int, width: int, at: int, value: simd.Vector, step: simd.Vector
) -> None:
    squares = simd.load(table, own + width, at)
    simd.store(table, own, at, value - step / simd.sqrt(squares))
    simd.store(table, own + width, at, squares + step * step)


@kernel
def train_entries(entries: NDArray[np.void], table: Floats, biases: Floats, rate: float) -> float:
    """Train each entry and its mirror image, and return the sum of their losses.

    `table[word, side]` holds a vector and its sums of squared steps, for the word (side 0) and
    the context (side 1). `biases[word, side]` holds the same for the bias.
    """
    width, loss = table.shape[3], 0.0
    for i in range(len(entries)):
        entry, later = entries[i], entries[min(i + _AHEAD, len(entries) - 1)]
        for side in range(1 + (entry["row"] != entry["column"])):
            left, right = (
                (4 * entry["row"] + 2 * side) * width,
                (4 * entry["column"] + 2 - 2 * side) * width,
            )
            coming = (4 * later["row"] + 2 * side) * width, (4 * later["column"] + 2 * side) * width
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
