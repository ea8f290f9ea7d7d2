"""The training loops over one block of words. Threads run them on shared weights without locks."""

from wordbench.kernels import inline, kernel, simd
from wordbench.kernels.simd import LANES
from wordbench_embeddings.objective import Objective, Scratch, fetch_row, fetch_word, predict
from wordbench_embeddings.tile import Floats

MEASURE_EVERY = 256  # the loss is a sample, which costs nothing
_AHEAD = 2


@inline
def _drop_centre(scratch: Scratch, position: int) -> tuple[int, int]:
    """Move the window's last row into the centre's place, and return the range of what is left."""
    scratch.rows[position] = scratch.rows[scratch.lasts[position]]
    return scratch.firsts[position], scratch.lasts[position]


@inline
def _fetch_ahead(
    inputs: Floats, objective: Objective, scratch: Scratch, position: int, count: int, window: int
) -> None:
    fetch_word(objective, scratch.words[min(position + _AHEAD, count - 1)])
    fetch_row(inputs, scratch.words[min(position + _AHEAD + window, count - 1)])


@kernel
def skipgram_block(
    inputs: Floats,
    objective: Objective,
    scratch: Scratch,
    count: int,
    window: int,
    rate: float,
    fall: float,
    shared: bool,
) -> None:
    width, drawn = inputs.shape[1], 0
    for position in range(count):
        scratch.rows[position] = scratch.words[position] * width
    for position in range(count):
        _fetch_ahead(inputs, objective, scratch, position, count, window)
        start, end = _drop_centre(scratch, position)
        word, context = scratch.words[position], scratch.rows[start:end]
        measure = position % MEASURE_EVERY == 0
        height = len(context) if shared else 1
        for first in range(0, len(context), max(height, 1)):
            rows = context[first : first + height]
            predict(inputs, rows, word, drawn, objective, scratch, rate - fall * position, measure)
            drawn += objective.negative
        scratch.loss[1] += measure * len(context)
        scratch.rows[position] = word * width


@kernel
def cbow_block(
    inputs: Floats,
    objective: Objective,
    scratch: Scratch,
    count: int,
    window: int,
    rate: float,
    fall: float,
    shared: bool,
) -> None:
    width, hidden = inputs.shape[1], scratch.hidden
    for position in range(count):
        scratch.rows[position] = scratch.words[position] * width
    scratch.rows[count] = 0
    only_row = scratch.rows[count : count + 1]
    for position in range(count):
        _fetch_ahead(inputs, objective, scratch, position, count, window)
        start, end = _drop_centre(scratch, position)
        word, context = scratch.words[position], scratch.rows[start:end]
        if len(context):
            for at in range(0, width, LANES):
                total = simd.zeros(1)
                for i in range(len(context)):
                    total += simd.load(inputs, context[i], at)
                simd.store(hidden, (0, width), at, total * (1 / len(context)))
            measure, drawn = position % MEASURE_EVERY == 0, position * objective.negative
            predict(
                hidden, only_row, word, drawn, objective, scratch, rate - fall * position, measure
            )
            scratch.loss[1] += measure
            # As in word2vec, each context word takes the mean's whole step.
            for at in range(0, width, LANES):
                change = simd.load(hidden, 0, at) - simd.load(hidden, width, at)
                for i in range(len(context)):
                    simd.add_to(inputs, context[i], at, change)
        scratch.rows[position] = word * width
