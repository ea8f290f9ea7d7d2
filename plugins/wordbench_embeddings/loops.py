"""The training loops over one block of words. Threads run them on shared weights without locks."""

from typing import NamedTuple

from wordbench.kernels import inline, kernel, simd
from wordbench.kernels.simd import LANES
from wordbench_embeddings import tile
from wordbench_embeddings.sampling import Block
from wordbench_embeddings.tile import ONLY_ROW, Floats, Learner, Rows
from wordbench_embeddings.window import Window, row_of, slide

MEASURE_EVERY = 256  # the loss is a sample, which costs nothing


class Workspace(NamedTuple):
    """One thread's memory."""

    block: Block
    learner: Learner
    window: Window
    rows: Rows
    """Each position's row of the window's ring."""
    hidden: Floats
    documents: Floats
    """The shared vectors of documents, if there are any. They join the mean of the context."""


@inline
def _place_rows(workspace: Workspace, count: int) -> None:
    for position in range(count):
        workspace.rows[position] = row_of(workspace.window, position)
    workspace.rows[count] = 0  # names the one row of `hidden`


@kernel
def skipgram_block(workspace: Workspace, count: int, rate: float, fall: float) -> None:
    block, learner, window, rows, _, _ = workspace
    _place_rows(workspace, count)
    start = 0
    for position in range(-window.reach, count + window.reach + 1):
        slide(window, block.words, count, position)
        if not 0 <= position < count:
            continue
        first, last, centre = block.firsts[position], block.lasts[position], rows[position]
        rows[position] = rows[last]  # so that the context lies in one piece
        measure = position % MEASURE_EVERY == 0
        for at in range(start, block.tile_ends[position]):
            only = block.tiles[at, ONLY_ROW]
            low, high = (first, last) if only < 0 else (first + only, first + only + 1)
            tile.step(window.ring, rows[low:high], block.tiles, at, learner, rate, measure)
        if measure:
            learner.loss[1] += last - first
        rows[position], start, rate = centre, block.tile_ends[position], rate - fall


@kernel
def cbow_block(workspace: Workspace, count: int, rate: float, fall: float) -> None:
    """With a window that has no reach, the document alone predicts."""
    block, learner, window, rows, hidden, documents = workspace
    _place_rows(workspace, count)
    width, start = hidden.shape[1], 0
    for position in range(-window.reach, count + window.reach + 1):
        if window.reach:
            slide(window, block.words, count, position)
        if not 0 <= position < count:
            continue
        first, last, centre = block.firsts[position], block.lasts[position], rows[position]
        rows[position] = rows[last]
        context, document = (
            rows[first : last if window.reach else first],
            block.documents[position] * width,
        )
        if len(context) or len(documents):
            share = 1 / (len(context) + min(len(documents), 1))
            for at in range(0, width, LANES):
                total = simd.load(documents, document, at) if len(documents) else simd.zeros(1)
                for row in context:
                    total += simd.load(window.ring, row, at)
                simd.store(hidden, (0, width), at, total * share)
            measure = position % MEASURE_EVERY == 0
            for at in range(start, block.tile_ends[position]):
                tile.step(hidden, rows[count : count + 1], block.tiles, at, learner, rate, measure)
            if measure:
                learner.loss[1] += 1
            # As in word2vec, each part of the mean takes its whole step.
            for at in range(0, width, LANES):
                change = simd.load(hidden, 0, at) - simd.load(hidden, width, at)
                if len(documents):
                    simd.add_to(documents, document, at, change)
                for row in context[: 0 if learner.frozen else len(context)]:
                    simd.add_to(window.ring, row, at, change)
        rows[position], start, rate = centre, block.tile_ends[position], rate - fall
