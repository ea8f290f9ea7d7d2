"""All of training's chance, drawn for a block at a time: which words stay, windows and negatives.

Listing the tiles ahead lets the training loop fetch rows before it needs them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.corpus import DOCUMENT_END, LINE_END, Ids
from wordbench.kernels import inline, kernel, random, simd
from wordbench_embeddings.huffman import Tree
from wordbench_embeddings.tile import AMPLIFIED, ONLY_ROW, POSITIVE, TARGETS, USED, Tiles

Integers = NDArray[np.int64]

DRAWS_AHEAD = 48


class Objective(NamedTuple):
    """What a word is predicted by: negative sampling, a hierarchical softmax, or both."""

    negative: int
    shared: bool
    tree: Tree
    first_node: int
    """The output row of the tree's first node."""
    busy: int = 0
    copies: int = 0
    """The first `busy` words and nodes are trained in this thread's copies, from this row on."""


class Block(NamedTuple):
    """One thread's stretch of the corpus. The first five arrays are indexed by position."""

    words: Integers
    firsts: Integers
    lasts: Integers
    """A window runs from its first position to its last, centre included."""
    documents: Integers
    tile_ends: Integers
    tiles: Tiles
    negatives: NDArray[np.int32]
    bits: NDArray[np.uint64]
    """One for each negative, and `DRAWS_AHEAD` more."""


def keep_chances(counts: Integers, sample: float) -> NDArray[np.float32]:
    """Return each word's chance to be kept, and a last 0 for words outside the vocabulary."""
    ratio = sample * counts.sum() / np.maximum(counts, 1) if sample else np.ones(len(counts))
    return np.append(np.minimum(np.sqrt(ratio) + ratio, 1), 0).astype(np.float32)


def most_tiles(objective: Objective, window: int) -> int:
    """Return the most tiles that one position can need."""
    depth = int(np.diff(objective.tree.starts).max(initial=0))
    sets = 1 if objective.shared else 2 * window
    return sets * (objective.negative // TARGETS + 1) + -(-depth // TARGETS)


@kernel
def draw_windows(
    ids: Ids, keep: NDArray[np.float32], window: int, document: int, state: np.uint64, block: Block
) -> int:
    """Thin `ids` into the block, and draw each word's window within its line. Returns how many."""
    count = line_start = 0
    for i in range(len(ids) + 1):
        if i < len(ids) and ids[i] < LINE_END:
            state, bits = random.advance(state)
            reach, at = 1 + random.below(bits, window), np.uint64(count)
            block.words[at], block.documents[at] = ids[i], document
            block.firsts[at], block.lasts[at] = max(count - reach, line_start), count + reach
            count += random.unit(bits) < keep[min(np.uint64(ids[i]), np.uint64(len(keep) - 1))]
        else:
            for position in range(max(count - window, line_start), count):
                block.lasts[position] = min(block.lasts[position], count - 1)
            line_start = count
            document += i < len(ids) and ids[i] == DOCUMENT_END
    return count


@kernel
def draw_tiles(
    objective: Objective, noise: NDArray[np.uint32], count: int, state: np.uint64, block: Block
) -> None:
    """List the tiles by which each position's word is predicted."""
    end = 0
    drawn = len(block.negatives)
    for position in range(count):
        word, pairs = block.words[position], block.lasts[position] - block.firsts[position]
        for pair in range(0 if not objective.negative else 1 if objective.shared else pairs):
            if drawn + objective.negative > len(block.negatives):
                state, drawn = _draw_negatives(noise, state, block), 0
            negatives = block.negatives[drawn : drawn + objective.negative]
            end = _list_sample(
                objective, word, negatives, -1 if objective.shared else pair, block.tiles, end
            )
            drawn += objective.negative
        if len(objective.tree.starts) > 1:
            end = _list_path(objective, word, block.tiles, end)
        block.tile_ends[position] = end


@kernel
def _draw_negatives(noise: NDArray[np.uint32], state: np.uint64, block: Block) -> np.uint64:
    """Draw the bits first, so that the table's rows can be fetched ahead."""
    bits, negatives = block.bits, block.negatives
    for i in range(len(negatives)):
        state, bits[i] = random.advance(state)
    for i in range(len(negatives)):
        simd.prefetch(noise, random.below(bits[i + DRAWS_AHEAD], len(noise)) * noise.shape[1], 0)
        negatives[i] = random.draw(noise, bits[i])
    return state


@inline
def _list_sample(
    objective: Objective,
    word: int,
    negatives: NDArray[np.int32],
    only_row: int,
    tiles: Tiles,
    end: int,
) -> int:
    """List the word and its negatives. A negative that is the word itself is not used."""
    for first in range(-1, len(negatives), TARGETS):
        tile = tiles[np.uint64(end)]
        used = positive = int(first < 0)
        for slot in range(TARGETS):
            at = np.uint64(first + slot)
            target = negatives[at] if at < np.uint64(len(negatives)) else word
            tile[slot] = target + objective.copies * (target < objective.busy)
            used |= (target != word) << slot
        tile[POSITIVE], tile[USED], tile[AMPLIFIED], tile[ONLY_ROW] = positive, used, 1, only_row
        end += 1
    return end


@inline
def _list_path(objective: Objective, word: int, tiles: Tiles, end: int) -> int:
    start, stop = objective.tree.starts[word], objective.tree.starts[word + 1]
    node_copies = objective.copies + (objective.busy if objective.negative else 0)
    for first in range(start, stop, TARGETS):
        tile = tiles[end]
        for slot in range(TARGETS):
            node = objective.tree.nodes[min(first + slot, stop - 1)]
            tile[slot] = node + (node_copies if node < objective.busy else objective.first_node)
        used = (1 << min(stop - first, TARGETS)) - 1
        positive = objective.tree.turns[word] >> (first - start) & used
        tile[POSITIVE], tile[USED], tile[AMPLIFIED], tile[ONLY_ROW] = positive, used, 0, -1
        end += 1
    return end
