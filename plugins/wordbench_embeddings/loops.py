"""The training loops over one block of words. Threads run them on shared weights without locks."""

from typing import NamedTuple

from wordbench.kernels import inline, kernel, simd
from wordbench.kernels.simd import LANES
from wordbench_embeddings import tile
from wordbench_embeddings.sampling import Block
from wordbench_embeddings.tile import ONLY_ROW, Floats, Learner, Rows
from wordbench_embeddings.window import STRIDE, STRIPE, Window, row_of, slide

MEASURE_EVERY = 256  # the loss is a sample, which costs nothing


class Workspace(NamedTuple):
    """One thread's memory."""

    block: Block
    learner: Learner
    window: Window
    rows: Rows
    """Each position's row of the window's ring."""
    hidden: Floats
    """The mean of a context as it is trained, and as it was."""
    documents: Floats
    """The shared vectors of documents, if there are any. They join the mean of the context."""


@inline
def _place_rows(workspace: Workspace, count: int) -> None:
    for position in range(count):
        workspace.rows[position] = row_of(workspace.window, position)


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
    start = 0
    for position in range(-window.reach, count + window.reach + 1):
        if window.reach:
            slide(window, block.words, count, position)
        if not 0 <= position < count:
            continue
        first, last, centre = block.firsts[position], block.lasts[position], rows[position]
        rows[position] = rows[last]
        context = rows[first : last if window.reach else first]
        document = block.documents[position] * documents.shape[1]
        if len(context) or len(documents):
            _average(workspace, context, document)
            measure = position % MEASURE_EVERY == 0
            for at in range(start, block.tile_ends[position]):
                tile.step(hidden, (0,), block.tiles, at, learner, rate, measure)
            if measure:
                learner.loss[1] += 1
            _hand_back(workspace, context, document)
        rows[position], start, rate = centre, block.tile_ends[position], rate - fall


@inline
def _average(workspace: Workspace, context: Rows, document: int) -> None:
    """Write the mean of the context and the document to both rows of `hidden`."""
    ring, hidden, documents = workspace.window.ring, workspace.hidden, workspace.documents
    width, share = hidden.shape[1], 1 / (len(context) + min(len(documents), 1))
    for at in range(0, documents.shape[1] if len(documents) else 0, LANES):
        simd.store(hidden, 0, at, simd.load(documents, document, at))
    for at in range(0, width, STRIDE):
        total = simd.load(hidden, STRIPE, at) if len(documents) else simd.zeros(STRIPE)
        for i in range(len(context)):
            total += simd.load(ring, STRIPE, context[i] + at)
        simd.store(hidden, STRIPE, at, total * share)
        simd.store(hidden, STRIPE, width + at, total * share)


@inline
def _hand_back(workspace: Workspace, context: Rows, document: int) -> None:
    """As in word2vec, each part of the mean takes its whole step."""
    ring, hidden, documents = workspace.window.ring, workspace.hidden, workspace.documents
    width = hidden.shape[1]
    for at in range(0, documents.shape[1] if len(documents) else 0, LANES):
        change = simd.load(hidden, 0, at) - simd.load(hidden, width, at)
        simd.add_to(documents, document, at, change)
    for at in range(0, 0 if workspace.learner.frozen else width, STRIDE):
        changes = simd.load(hidden, STRIPE, at) - simd.load(hidden, STRIPE, width + at)
        for i in range(len(context)):
            simd.add_to(ring, STRIPE, context[i] + at, changes)
