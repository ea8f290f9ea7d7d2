"""One gradient step on a tile: a few input rows against six output rows.

Every model here is a stream of such tiles. The six output rows stay in registers while the input
rows pass by, so the step is bound by multiply-adds and not by memory.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels import inline, simd
from wordbench.kernels.simd import LANES

Floats = NDArray[np.float32]
Rows = NDArray[np.int64]
"""Rows are named by the flat index of their first float."""
Inputs = Rows | tuple[int]
"""For a tuple, the compiler drops the loops over rows."""
Targets = tuple[int, int, int, int, int, int]

TARGETS = 6  # a word and the usual five negatives
SLOTS = 8  # the scores of one input row are this far apart from the next's
TILES_AHEAD = 4

Tiles = NDArray[np.int32]
"""A row for each tile: the numbers of its six output rows, then the fields below."""
POSITIVE, USED, AMPLIFIED, ONLY_ROW, FIELDS = range(TARGETS, TARGETS + 5)
"""Two masks whose bit j speaks of target j, a flag, and the one input row to use, or -1 for all."""


class Learner(NamedTuple):
    """The shared output rows, and one thread's memory."""

    outputs: Floats
    frozen: bool
    """Whether the output rows stay as they are."""
    amplify: float
    scores: Floats
    loss: NDArray[np.float64]
    """The loss summed over the pairs that were measured, and their number."""


@inline
def step(
    inputs: Floats,
    rows: Inputs,
    tiles: Tiles,
    at: int,
    learner: Learner,
    rate: float,
    measure: bool,
) -> None:
    """Train `rows` against the tile `at`, and start to fetch a later tile."""
    outputs, scores, tile = learner.outputs, learner.scores, tiles[np.uint64(at)]
    positive, used = tile[POSITIVE], tile[USED]
    amplify = learner.amplify if tile[AMPLIFIED] else 1.0
    targets = _targets(tile, outputs.shape[1])
    _score(inputs, rows, outputs, targets, scores)
    if measure:
        learner.loss[0] += _loss(scores, len(rows), positive, used, amplify)
    _to_steps(scores, len(rows), positive, used, rate, amplify)
    upcoming = _targets(tiles[np.uint64(at + TILES_AHEAD)], outputs.shape[1])
    _update(inputs, rows, outputs, targets, scores, upcoming, learner.frozen)


@inline
def _targets(tile: Tiles, width: int) -> Targets:
    a, b, c, d, e, f = tile[0], tile[1], tile[2], tile[3], tile[4], tile[5]
    return a * width, b * width, c * width, d * width, e * width, f * width


@inline
def _score(inputs: Floats, rows: Inputs, outputs: Floats, targets: Targets, scores: Floats) -> None:
    """Write the dot product of each row with each target."""
    width = outputs.shape[1]
    paired = len(rows) & -2 if LANES == 16 else 0  # only AVX-512 has the registers for two at once
    for i in range(0, paired, 2):
        first, second = simd.zeros(targets), simd.zeros(targets)
        for at in range(0, width, LANES):
            columns = simd.load(outputs, targets, at)
            first += columns * simd.load(inputs, rows[i], at)
            second += columns * simd.load(inputs, rows[i + 1], at)
        simd.store_sums(scores, i * SLOTS, first, second)
    for i in range(paired, len(rows)):
        alone = simd.zeros(targets)
        for at in range(0, width, LANES):
            alone += simd.load(outputs, targets, at) * simd.load(inputs, rows[i], at)
        simd.store_sums(scores, i * SLOTS, alone, 0.0)


@inline
def _loss(scores: Floats, count: int, positive: int, used: int, amplify: float) -> float:
    """Return the logistic loss of `count` scored rows."""
    total = 0.0
    for i in range(count):
        for j in range(TARGETS):
            if used >> j & 1:
                is_positive = positive >> j & 1
                error = -scores[i * SLOTS + j] if is_positive else scores[i * SLOTS + j]
                term = max(error, 0.0) + math.log1p(math.exp(-abs(error)))
                total += term if is_positive else amplify * term
    return total


@inline
def _to_steps(
    scores: Floats, count: int, positive: int, used: int, rate: float, amplify: float
) -> None:
    """Turn each score into its step, rate * (label - sigmoid(score)), amplified if negative."""
    both_rows = 1 + (1 << SLOTS)
    labels = simd.select(positive * both_rows, 1.0, 0.0)
    rates = simd.select(positive * both_rows, rate, rate * amplify)
    rates = simd.select(used * both_rows, rates, 0.0)
    for at in range(0, count * SLOTS, LANES):
        power = simd.load(scores, 0, at) * (-1 / math.log(2))
        power = simd.minimum(simd.maximum(power, -30.0), 30.0)
        simd.store(scores, 0, at, rates * (labels - 1.0 / (1.0 + simd.exp2(power))))


@inline
def _update(
    inputs: Floats,
    rows: Inputs,
    outputs: Floats,
    targets: Targets,
    steps: Floats,
    upcoming: Targets,
    frozen: bool,
) -> None:
    """Move the rows along the targets and the targets along the rows, in one pass."""
    for at in range(0, outputs.shape[1], LANES):
        simd.prefetch(outputs, upcoming, at)
        columns = simd.load(outputs, targets, at)
        changes = simd.zeros(targets)
        for i in range(len(rows)):
            row = simd.load(inputs, rows[i], at)
            sizes = simd.spread(steps, i * SLOTS, targets)
            changes += sizes * row
            simd.store(inputs, rows[i], at, simd.fold(row, sizes * columns))
        if not frozen:
            simd.add_to(outputs, targets, at, changes)
