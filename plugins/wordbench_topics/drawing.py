"""Draw a topic in proportion to (the word's count + beta) * factors[topic], from any row.

A sparse row splits that into a part over the word's own topics, and a smoothing part over all.
"""

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels import Integer, inline, random, simd
from wordbench.kernels.simd import LANES, Vector
from wordbench_topics.rows import DENSE, SLOTS, WIDE, Rows

Floats = NDArray[np.float32]

SHORT_ROW = 128
"""A shorter row is read as if it were this long: the factors past its topics are zeros."""
_TINY_ROW = 8 * LANES
"""The same for yet shorter rows, where registers are narrow."""
_PARTS = SLOTS // LANES
"""Narrow registers sum a dense row's halves side by side, as each addition waits for the last."""


@inline
def _pick(
    sums: Floats,
    parts: int,
    length: int,
    last: Vector,
    lanes: Vector,
    where: float,
    bits: np.uint64,
) -> int:
    """Choose a lane at the height `where` of `lanes`, and meanwhile a register in every lane.

    `sums` holds `parts` runs of `length` running sums, and `last` is the total of their ends.
    """
    lane = min(LANES - simd.count_at_least(lanes, where), LANES - 1)
    heights, passed = last * random.unit(bits >> np.uint64(32)), simd.zeros(1)
    for part in range(parts):
        for at in range(0, length - LANES * (part == parts - 1), LANES):
            passed = simd.tally(passed, heights, simd.load(sums, part * length, at))
        heights -= simd.load(sums, part * length, length - LANES)
    return np.int64(simd.tallied(passed, lane)) * LANES + lane  # type: ignore[return-value]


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
            slot = start + _pick(sums, 1, form, last, lanes, where, bits)
            if pool[np.uint64(slot + form)]:  # else rounding chose a lane without weight
                return np.int64(pool[np.uint64(slot)]), slot + form  # type: ignore[return-value]
        share = min(abs(where - own) / smoothing, np.float32(1))
    if form == DENSE and rows.width <= _TINY_ROW:  # with constants, the compiler unrolls it all
        topic = _draw_densely(pool, start, DENSE, _TINY_ROW, factors, beta, sums, share, bits)
    elif form == DENSE and rows.width <= SHORT_ROW:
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
    length = width // _PARTS
    parts = (0, length)[:_PARTS]
    ends = simd.zeros(parts)
    for at in range(0, length, LANES):
        counts = simd.zeros(parts) + beta
        if form <= DENSE:
            counts += simd.load(pool, parts, start + at)
        if form == WIDE:
            counts += simd.load(pool, parts, start + width + at) * 65536.0
        ends += counts * simd.load(factors, parts, at)
        simd.store(sums, parts, at, ends)
    last = simd.fold(simd.zeros(1), ends)
    lanes = simd.running_sums(last)
    return _pick(sums, _PARTS, length, last, lanes, share * simd.lane(lanes, LANES - 1), bits)
