"""The collapsed Gibbs step, exact for one thread.

Topic k is drawn in proportion to (word's count + beta) * factor[k], where
factor[k] = (document's count + alpha[k]) / (topic's total + words * beta).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels import inline, kernel, random, simd
from wordbench.kernels.simd import LANES, Vector
from wordbench_topics.rows import DENSE, WIDE, Rows, change, fetch
from wordbench_topics.tokens import Block

Doubles = NDArray[np.float64]
Floats = NDArray[np.float32]

_AHEAD = 4


class Sampler(NamedTuple):
    """One thread's state. The arrays are indexed by topic."""

    alpha: Doubles
    beta: float
    numerators: Doubles
    denominators: Doubles
    factors: Floats
    sums: Floats
    """Running sums of the weights, register by register."""


@inline
def _pick(
    sums: Floats, length: int, last: Vector, lanes: Vector, where: float, bits: np.uint64
) -> int:
    """Choose a lane at the height `where` of `lanes`, and meanwhile a register in every lane."""
    lane = min(LANES - simd.count_at_least(lanes, where), LANES - 1)
    heights, passed = last * random.unit(bits >> np.uint64(32)), simd.zeros(1)
    for at in range(0, length - LANES, LANES):
        passed += simd.at_least(heights, simd.load(sums, 0, at))
    return np.int64(simd.lane(passed, lane)) * LANES + lane  # type: ignore[no-any-return]


@inline
def draw(
    rows: Rows, word: int, sampler: Sampler, factor_sum: float, bits: np.uint64
) -> tuple[int, int]:
    """Return a topic, and its cell of the pool if that is known, else -1."""
    pool, factors, sums, beta = rows.pool, sampler.factors, sampler.sums, sampler.beta
    start, form = rows.places[word, 0], rows.places[word, 1]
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
        share, last = min(abs(where - own) / smoothing, np.float32(1)), simd.zeros(1)
    for at in range(0, rows.width, LANES):
        counts = simd.zeros(1) + beta
        if form <= DENSE:
            counts += simd.load(pool, start, at)
        if form == WIDE:
            counts += simd.load(pool, start + rows.width, at) * 65536.0
        last += counts * simd.load(factors, 0, at)
        simd.store(sums, 0, at, last)
    lanes = simd.running_sums(last)
    topic = _pick(sums, rows.width, last, lanes, share * simd.lane(lanes, LANES - 1), bits)
    topic = min(topic, len(sampler.alpha) - 1)
    return topic, start + topic if form == DENSE else -1


@inline
def _move(sampler: Sampler, topic: int, in_document: float, in_total: float) -> float:
    """Change a topic's counts, and return the change of its factor."""
    k = np.uint64(topic)
    sampler.numerators[k] += in_document
    sampler.denominators[k] += in_total
    before = np.float64(sampler.factors[k])
    sampler.factors[k] = after = np.float32(sampler.numerators[k] / sampler.denominators[k])
    return after - before


@inline
def _refresh(sampler: Sampler) -> float:
    """Compute every factor, and return their sum."""
    for k in range(len(sampler.alpha)):
        sampler.factors[k] = sampler.numerators[k] / sampler.denominators[k]
    total = simd.zeros(1)
    for at in range(0, len(sampler.factors), LANES):
        total += simd.load(sampler.factors, 0, at)
    return np.float64(simd.lane(simd.running_sums(total), LANES - 1))


@inline
def _count_document(
    sampler: Sampler, topics: NDArray[np.uint16], step: float, total: float
) -> float:
    """Count a document's tokens in, or out again. Returns the new sum of the factors."""
    if 8 * len(topics) < len(sampler.alpha):
        for topic in topics:
            total += _move(sampler, topic, step, 0.0)
        return total
    if step > 0:
        for topic in topics:
            sampler.numerators[topic] += 1
    else:
        for k in range(len(sampler.alpha)):
            sampler.numerators[k] = sampler.alpha[k]
    return _refresh(sampler)


@inline
def shard_range(block: Block, document: int, shard: int, shards: int) -> tuple[int, int]:
    """Return which of a document's tokens belong to a shard. They are sorted by shard."""
    start, end = block.starts[document], block.starts[document + 1]
    return _first_of(block, start, end, shard, shards), _first_of(
        block, start, end, shard + 1, shards
    )


@inline
def _first_of(block: Block, low: int, high: int, shard: int, shards: int) -> int:
    while low < high and 0 < shard < shards:
        middle = (low + high) >> 1
        before = np.uint32(block.words[middle]) % np.uint32(shards) < shard
        low, high = (middle + 1, high) if before else (low, middle)
    return low if shard < shards else high


@kernel
def resample(
    block: Block,
    first: int,
    last: int,
    shard: int,
    shards: int,
    rows: Rows,
    sampler: Sampler,
    state: np.uint64,
) -> None:
    """Draw a new topic for each token of one shard, in the documents from `first` up to `last`."""
    words, topics, final = block.words, block.topics, len(block.words) - 1
    factor_sum = _refresh(sampler)
    for document in range(first, last):
        start, end = shard_range(block, document, shard, shards)
        if start == end:
            continue
        assigned = topics[block.starts[document] : block.starts[document + 1]]
        for i in range(start, min(start + _AHEAD, end)):
            fetch(rows, np.uint32(words[i]))
        factor_sum = _count_document(sampler, assigned, 1.0, factor_sum)
        for i in range(start, end):
            simd.prefetch(rows.places, 2 * words[np.uint64(min(i + 3 * _AHEAD, final))], 0)
            ahead = np.uint64(min(i + _AHEAD, end - 1))
            if words[ahead] != words[np.uint64(i + _AHEAD - 1 if i + _AHEAD < end else end - 1)]:
                fetch(rows, np.uint32(words[ahead]))
            word, topic = np.uint32(words[np.uint64(i)]), np.int64(topics[np.uint64(i)])
            change(rows, word, topic, -1)
            factor_sum += _move(sampler, topic, -1.0, -1.0)
            state, bits = random.advance(state)
            topic, cell = draw(rows, word, sampler, factor_sum, bits)
            factor_sum += _move(sampler, topic, 1.0, 1.0)
            if cell >= 0:
                rows.pool[np.uint64(cell)] += 1
            else:
                change(rows, word, topic, 1)
            topics[np.uint64(i)] = topic
        factor_sum = _count_document(sampler, assigned, -1.0, factor_sum)
