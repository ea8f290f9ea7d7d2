"""All of training's chance, drawn for a block at a time: which words stay, windows and negatives.

Drawing ahead lets the training loop fetch rows before it needs them.
"""

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.corpus import LINE_END, Ids
from wordbench.kernels import kernel, random

Integers = NDArray[np.int64]


def keep_chances(counts: Integers, sample: float) -> NDArray[np.float32]:
    """Return each word's chance to be kept, and a last 0 for words outside the vocabulary."""
    ratio = sample * counts.sum() / np.maximum(counts, 1) if sample else np.ones(len(counts))
    return np.append(np.minimum(np.sqrt(ratio) + ratio, 1), 0).astype(np.float32)


@kernel
def draw_windows(
    ids: Ids,
    keep: NDArray[np.float32],
    window: int,
    state: np.uint64,
    words: Integers,
    firsts: Integers,
    lasts: Integers,
) -> int:
    """Thin `ids` into `words`, and give each its window's first and last position in its line."""
    count = line_start = 0
    for i in range(len(ids) + 1):
        if i < len(ids) and ids[i] < LINE_END:
            state, bits = random.advance(state)
            reach = 1 + random.below(bits, window)
            words[count] = ids[i]
            firsts[count], lasts[count] = max(count - reach, line_start), count + reach
            count += random.unit(bits) < keep[min(ids[i], len(keep) - 1)]
        else:
            for position in range(max(count - window, line_start), count):
                lasts[position] = min(lasts[position], count - 1)
            line_start = count
    return count


@kernel
def draw_negatives(
    noise: NDArray[np.uint32], state: np.uint64, negatives: NDArray[np.int32]
) -> None:
    for i in range(len(negatives)):
        state, bits = random.advance(state)
        negatives[i] = random.draw(noise, bits)
