"""fastText's character n-grams and their hashes, bit for bit."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels import kernel

Integers = NDArray[np.int64]


def ngram_buckets(
    words: Sequence[str], min_n: int, max_n: int, buckets: int
) -> tuple[Integers, Integers]:
    """Return where each word's n-grams start, and the bucket of each."""
    marked = [f"<{word}>".encode(errors="replace") for word in words]
    data, edges = np.frombuffer(b"".join(marked), np.int8), np.cumsum([0, *map(len, marked)])
    starts = np.zeros(len(words) + 1, np.int64)
    hashes = np.empty(len(data) * max(max_n - min_n + 1, 0), np.uint32)
    _hash_ngrams(data, edges, min_n, max_n, starts, hashes)
    return starts, hashes[: starts[-1]].astype(np.int64) % buckets


@kernel
def _hash_ngrams(
    data: NDArray[np.int8],
    edges: Integers,
    min_n: int,
    max_n: int,
    starts: Integers,
    hashes: NDArray[np.uint32],
) -> None:
    """FNV-1a over bytes that are sign-extended, as C's `char` is. Lengths count characters."""
    count = 0
    for word in range(len(edges) - 1):
        end = edges[word + 1]
        for first in range(edges[word], end):
            hashed, length = 2166136261, 0
            for at in range(first, end if data[first] & 0xC0 != 0x80 else first):
                hashed = (hashed ^ data[at]) * 16777619 & 0xFFFFFFFF
                if at + 1 == end or data[at + 1] & 0xC0 != 0x80:
                    length += 1
                    is_mark = length == 1 and (first == edges[word] or at + 1 == end)
                    if length >= min_n and not is_mark:
                        hashes[count], count = hashed, count + 1
                    if length == max_n:
                        break
        starts[word + 1] = count
