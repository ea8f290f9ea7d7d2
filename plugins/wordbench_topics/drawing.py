"""Draw a topic in proportion to (the word's count + beta) * factors[topic], from any row.

A sparse row splits that into a part over the word's own topics, and a smoothing part over all.
"""

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels import Integer, inline, random, simd
from wordbench.kernels.simd import LANES, Vector
from wordbench_topics.rows import DENSE, WIDE, Rows

Floats = NDArray[np.float32]

SHORT_ROW = 8 * LANES
"""A shorter row is read as if it were this long: the factors past its topics are zeros."""


@inline
def _pick(
    sums: Floats, length: int, last: Vector, lanes: Vector, where: float, bits: np.uint64
) -> int:
    """Choose a lane at the height `where` of `lanes`, and meanwhile a register in every lane."""
    lane = min(LANES - simd.count_at_least(lanes, where), LANES - 1)
    heights, passed = last * random.unit(bits >> np.uint64(32)), simd.zeros(1)
    for at in range(0, length - LANES, LANES):
        passed += simd.at_least(heights, simd.load(sums, 0, at))
    return np.int64(simd.lane(passed, lane)) * LANES + lane  # type: ignore[return-value]


@inline
def draw(
    rows: Rows,
    word: Integer,
    factors: Floats,
    factor_sum: float,
    beta: float,
    sums: Floats,
    bits: np.uint64,
) -> tuple[int, int]:
    """Return a topic, and its cell of the pool if that is known, else -1. `sums` is scratch."""
    pool, start, form = rows.pool, rows.places[word, 0], rows.places[word, 1]
    share, last = np.float32(1) - random.unit(bits), simd.zeros(1)
    if form > 0:
        for at in range(0, form, LANES):
            last += simd.load(pool, start + form, at) * simd.gather(factors, pool, start + at)
            simd.store(sums, 0, at, last)
        lanes = simd.running_sums(last)
        own, smoothing = simd.lane(lanes, LANES - 1), np.float32(beta * factor_sum)
        where = share * (own + smoothing)
        if where <= own:
            slot = start + _pick(sums, form, last, lanes, where, bits)
            if pool[np.uint64(slot + form)]:  # else rounding chose a lane without weight
                return np.int64(pool[np.uint64(slot)]), slot + form  # type: ignore[return-value]
        share = min(abs(where - own) / smoothing, np.float32(1))
    if form == DENSE and rows.width <= SHORT_ROW:  # with constants, the compiler unrolls it all
        topic = _draw_densely(pool, start, DENSE, SHORT_ROW, factors, beta, sums, share, bits)
    else:
        topic = _draw_densely(pool, start, form, rows.width, factors, beta, sums, share, bits)
    topic = min(topic, rows.topics - 1)
    return topic, start + topic if form == DENSE else -1


@inline
def _draw_densely(
    pool: NDArray[np.uint16],
    start: int,
    form: int,
    width: int,
    factors: Floats,
    beta: float,
    sums: Floats,
    share: np.float32,
    bits: np.uint64,
) -> int:
    """Draw over all topics. For a sparse row, that is the smoothing part."""
    last = simd.zeros(1)
    for at in range(0, width, LANES):
        counts = simd.zeros(1) + beta
        if form <= DENSE:
            counts += simd.load(pool, start, at)
        if form == WIDE:
            counts += simd.load(pool, start + width, at) * 65536.0
        last += counts * simd.load(factors, 0, at)
        simd.store(sums, 0, at, last)
    lanes = simd.running_sums(last)
    return _pick(sums, width, last, lanes, share * simd.lane(lanes, LANES - 1), bits)
