"""The collapsed Gibbs step, exact for one thread.

A topic's weight is (word's count + beta) * (document's count + alpha) / denominator, where the
denominator is the topic's total + words * beta.

One draw is a long chain of dependent instructions, so several documents take turns and their draws
overlap in the processor. Tokens of different words and documents affect each other only through the
denominators. Each draw therefore uses a floor a little under every denominator, and is kept with
probability floor / denominator, or else made again with the true ones. That is rejection sampling,
and gives exactly the conditional distribution.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels import Integer, inline, kernel, random, simd
from wordbench.kernels.simd import LANES
from wordbench_topics.drawing import SHORT_ROW, Floats, draw
from wordbench_topics.rows import Rows, change, fetch
from wordbench_topics.tokens import Block, shard_range

Doubles = NDArray[np.float64]

SEATS = 4
"""How many documents are in progress at once."""
_DOCUMENT, _NEXT, _END, _WORD, _TOPIC, _CELL = range(6)
_SLACK = 1 / 512


class Sampler(NamedTuple):
    """One thread's state."""

    sparse: bool
    """Only sparse rows need `factor_sums`."""
    alpha: Floats
    beta: float
    smoothing: float
    """The denominator of an empty topic."""
    denominators: Doubles
    floors: Doubles
    inverses: Floats
    """Of the floors."""
    seats: NDArray[np.int64]
    """For each seat: its document, its tokens' range, and the word, topic and cell in hand."""
    counts: NDArray[np.int32]
    factors: Floats
    """For each seat and topic: (document's count + alpha) / floor."""
    factor_sums: Doubles
    sums: Floats


def new_sampler(rows: Rows, alpha: Doubles, beta: float, denominators: Doubles) -> Sampler:
    doubles, width = simd.aligned_zeros((2, rows.topics), np.float64), max(rows.width, SHORT_ROW)
    floats = simd.aligned_zeros((2, rows.topics))
    doubles[:], floats[:] = denominators, (alpha, 1 / denominators)
    return Sampler(
        rows.most_slots > 0,
        floats[0],
        beta,
        len(rows.places) * beta,
        doubles[0],
        doubles[1],
        floats[1],
        simd.aligned_zeros((SEATS, 8), np.int64),
        simd.aligned_zeros((SEATS, width), np.int32),
        simd.aligned_zeros((SEATS, width)),
        simd.aligned_zeros((SEATS,), np.float64),
        simd.aligned_zeros((width,)),
    )


@inline
def _count(sampler: Sampler, seat: int, topic: Integer, step: int) -> None:
    """Change a document's count of a topic, and with it the factor."""
    k = np.uint32(topic)
    count = sampler.counts[seat, k] = sampler.counts[seat, k] + step
    factor = (np.float32(count) + sampler.alpha[k]) * sampler.inverses[k]
    if sampler.sparse:
        sampler.factor_sums[seat] += np.float64(factor) - sampler.factors[seat, k]
    sampler.factors[seat, k] = factor


@kernel
def _refresh(sampler: Sampler, seat: int, denominators: Doubles) -> None:
    counts, factors = sampler.counts[seat], sampler.factors[seat]
    for k in range(len(sampler.alpha)):
        factors[k] = (np.float32(counts[k]) + sampler.alpha[k]) / np.float32(denominators[k])
    total = simd.zeros(1)
    for at in range(0, len(factors), LANES):
        total += simd.load(factors, 0, at)
    sampler.factor_sums[seat] = simd.lane(simd.running_sums(total), LANES - 1)


@inline
def _keep_floor(sampler: Sampler, topic: int) -> None:
    """Keep a floor near its denominator, and under it even if every seat leaves the topic."""
    denominator, floor = sampler.denominators[topic], sampler.floors[topic]
    if not SEATS <= denominator - floor <= SEATS + 2 + 2 * _SLACK * denominator:
        floor = sampler.floors[topic] = max(
            denominator * (1 - _SLACK) - SEATS - 1, sampler.smoothing
        )
        sampler.inverses[topic] = 1 / floor
        for seat in range(SEATS):
            _count(sampler, seat, topic, 0)


@kernel
def _change_document(
    block: Block, document: int, last: int, shard: int, shards: int, sampler: Sampler, seat: int
) -> int:
    """Seat the first document from `document` on that has work. Returns the one after it."""
    place, counts = sampler.seats[seat], sampler.counts[seat]
    leaving = block.topics[block.starts[place[_DOCUMENT]] : block.starts[place[_DOCUMENT] + 1]]
    leaving = leaving[: len(leaving) if place[_END] else 0]
    place[_NEXT] = place[_END] = 0
    coming = leaving[:0]
    while document < last and not len(coming):
        start, end = shard_range(block, document, shard, shards)
        if start < end:
            place[_DOCUMENT], place[_NEXT], place[_END] = document, start, end
            coming = block.topics[block.starts[document] : block.starts[document + 1]]
        document += 1
    if 8 * (len(leaving) + len(coming)) < len(sampler.alpha):
        for topic in leaving:
            _count(sampler, seat, topic, -1)
        for topic in coming:
            _count(sampler, seat, topic, 1)
    else:
        counts[:] = 0
        for topic in coming:
            counts[topic] += 1
        _refresh(sampler, seat, sampler.floors)
    return document


@kernel
def _draw_exactly(rows: Rows, word: int, sampler: Sampler, seat: int, bits: np.uint64) -> int:
    _refresh(sampler, seat, sampler.denominators)
    total = sampler.factor_sums[seat]
    topic, _ = draw(rows, word, sampler.factors[seat], total, sampler.beta, sampler.sums, bits)
    _refresh(sampler, seat, sampler.floors)
    return topic


@inline
def _fetch_ahead(block: Block, rows: Rows, at: np.uint64, final: np.uint64) -> None:
    words = block.words
    simd.prefetch(words, at, 32)
    simd.prefetch(block.topics, at, 32)
    simd.prefetch(rows.places, 2 * words[min(at + np.uint64(5), final)], 0)
    ahead = np.uint32(words[min(at + np.uint64(2), final)])
    if rows.width <= SHORT_ROW:  # fetching it whole costs less than asking if the word is new
        simd.prefetch(rows.pool, (0, 32, 64, 96), rows.places[ahead, 0])
    elif ahead != words[min(at + np.uint64(1), final)]:
        fetch(rows, ahead)


def _at_each_seat(step: Callable[..., np.uint64]) -> Callable[..., np.uint64]:
    """Write out the loop over the four seats, so that the compiler knows where each one is."""
    assert SEATS == 4
    one = inline(step)

    def each(block: Block, rows: Rows, sampler: Sampler, state: np.uint64) -> np.uint64:
        state = one(block, rows, sampler, state, 0)
        state = one(block, rows, sampler, state, 1)
        state = one(block, rows, sampler, state, 2)
        return one(block, rows, sampler, state, 3)

    return inline(each)


@_at_each_seat
def _take(block: Block, rows: Rows, sampler: Sampler, state: np.uint64, seat: int) -> np.uint64:
    """Take a seat's next token out of its word's and document's counts, unless it must wait."""
    place, words = sampler.seats[seat], block.words
    at = np.uint64(min(place[_NEXT], len(words) - 1))  # an idle seat may be past the last token
    word, waits = np.uint32(words[at]), place[_NEXT] == place[_END]
    for other in range(seat):
        waits |= sampler.seats[other, _WORD] == word
    place[_WORD] = -1 if waits else np.int64(word)
    if not waits:
        _fetch_ahead(block, rows, at, np.uint64(place[_END] - 1))
        change(rows, word, np.int64(block.topics[at]), -1)
        _count(sampler, seat, block.topics[at], -1)
        _keep_floor(sampler, block.topics[at])
    return state


@_at_each_seat
def _draw(block: Block, rows: Rows, sampler: Sampler, state: np.uint64, seat: int) -> np.uint64:
    place, factors, total = sampler.seats[seat], sampler.factors[seat], sampler.factor_sums[seat]
    if place[_WORD] < 0:
        return state
    state, bits = random.advance(state)
    word = np.uint32(place[_WORD])
    place[_TOPIC], place[_CELL] = draw(rows, word, factors, total, sampler.beta, sampler.sums, bits)
    return state


@_at_each_seat
def _place(block: Block, rows: Rows, sampler: Sampler, state: np.uint64, seat: int) -> np.uint64:
    place = sampler.seats[seat]
    if place[_WORD] < 0:
        return state
    state, bits = random.advance(state)
    at, topic, cell = np.uint64(place[_NEXT]), np.uint32(place[_TOPIC]), place[_CELL]
    sampler.denominators[block.topics[at]] -= 1
    if random.unit(bits) * sampler.denominators[topic] >= sampler.floors[topic]:
        again = random.advance(bits)[1]
        topic, cell = np.uint32(_draw_exactly(rows, place[_WORD], sampler, seat, again)), -1
    sampler.denominators[topic] += 1
    _count(sampler, seat, topic, 1)
    if cell >= 0:
        rows.pool[np.uint64(cell)] += 1
    else:
        change(rows, place[_WORD], np.int64(topic), 1)
    block.topics[at] = topic
    place[_NEXT] += 1
    return state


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
    seats, waiting = sampler.seats, first
    for seat in range(SEATS):
        _refresh(sampler, seat, sampler.floors)
    while True:
        for seat in range(SEATS):
            if seats[seat, _NEXT] == seats[seat, _END] and waiting < last:
                waiting = _change_document(block, waiting, last, shard, shards, sampler, seat)
        drawn = _draw(block, rows, sampler, _take(block, rows, sampler, state))
        if drawn == state:  # no seat had a token
            return
        state = _place(block, rows, sampler, drawn)
