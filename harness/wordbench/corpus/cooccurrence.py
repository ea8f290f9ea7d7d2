"""Count pairs of nearby words, spilling to disk past a memory budget.

A pair is counted once, with its lower id first unless `ordered` asks for the order of the text.
Pairs fall into 256 parts by the last four bits of each id, and only one part at a time is ever
whole in memory.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.corpus import LINE_END, Corpus, Ids
from wordbench.errors import InputError
from wordbench.kernels import kernel

Keys = NDArray[np.uint64]
"""From the top: the low four bits of each id, the other 23 bits of each, and ten of distance."""

PARTS = 256
MAX_WORDS = 1 << 27
_COUNTED = np.dtype([("key", np.uint64), ("weight", np.float64)])


class Pairs(NamedTuple):
    rows: NDArray[np.int32]
    columns: NDArray[np.int32]
    weights: NDArray[np.float64]
    """An entry of the symmetric matrix."""


def count_pairs(
    corpus: Corpus,
    words: int,
    by_distance: NDArray[np.float64],
    memory_mb: float,
    scratch: Path,
    ordered: bool = False,
) -> Iterator[Pairs]:
    """Stream the parts. `by_distance[d]` weighs two words that have d others between them."""
    if words > MAX_WORDS:
        raise InputError(f"Pairs are counted for up to {MAX_WORDS:,} words, not {words:,}.")
    window, budget = len(by_distance), int(memory_mb * (1 << 20))
    keys = np.empty(max(budget // 64, window), np.uint64)
    counted = np.empty(len(keys), _COUNTED)
    held: list[list[bytes]] = [[] for _ in range(PARTS)]
    files = [scratch / f"pairs-{part}" for part in range(PARTS)]
    for file in files:
        file.write_bytes(b"")
    recent, size = np.full(window, -1, np.int64), 0
    for block in corpus.blocks(len(keys) // window):
        run = keys[: _list_pairs(block, words, ordered, recent, keys)]
        run.sort()
        sums = counted[: _sum_pairs(run, by_distance, counted["key"], counted["weight"])]
        edges = sums["key"].searchsorted(np.arange(1, PARTS, dtype=np.uint64) << np.uint64(56))
        for pieces, piece in zip(held, np.split(sums, edges), strict=True):
            pieces.append(piece.tobytes())
        size += sums.nbytes
        if size > budget // 2:
            for file, pieces in zip(files, held, strict=True):
                with file.open("ab") as spilled:
                    spilled.writelines(pieces)
                pieces.clear()
            size = 0
    del keys, counted
    for file, pieces in zip(files, held, strict=True):
        yield _merged(np.frombuffer(b"".join([file.read_bytes(), *pieces]), _COUNTED), ordered)
        pieces.clear()
        file.unlink()


def _merged(counted: NDArray[np.void], ordered: bool) -> Pairs:
    unique, places = np.unique(counted["key"], return_inverse=True)
    keys = (unique >> np.uint64(10)).astype(np.int64)
    rows = (keys >> 23 & 0x7FFFFF) << 4 | keys >> 50
    columns = (keys & 0x7FFFFF) << 4 | keys >> 46 & 15
    weights = np.bincount(places, counted["weight"], len(keys)) * (
        1.0 + (rows == columns) * (not ordered)
    )
    return Pairs(rows.astype(np.int32), columns.astype(np.int32), weights)


@kernel
def _list_pairs(ids: Ids, words: int, ordered: bool, recent: NDArray[np.int64], keys: Keys) -> int:
    """`recent` holds the line's last words, latest first and then -1. It carries across blocks."""
    count = 0
    for each in ids:
        if each >= LINE_END:
            recent[:] = -1
        elif each < words:
            word = moving = np.int64(each)
            for distance in range(len(recent)):
                other, recent[distance] = recent[distance], moving
                if other < 0:
                    break
                low, high = (other, word) if ordered or other < word else (word, other)
                part = (low & 15) << 4 | high & 15
                keys[count] = part << 56 | (low >> 4) << 33 | (high >> 4) << 10 | distance
                count, moving = count + 1, other
    return count


@kernel
def _sum_pairs(
    run: Keys, by_distance: NDArray[np.float64], keys: Keys, weights: NDArray[np.float64]
) -> int:
    count, current, total = 0, ~np.uint64(0), 0.0
    for key in run:
        pair = key & ~np.uint64(1023)
        is_new = pair != current
        count, current = count + is_new, pair
        total = (0.0 if is_new else total) + by_distance[key & np.uint64(1023)]
        keys[count - 1], weights[count - 1] = pair, total
    return count


def warm_up() -> None:
    keys, counted = np.zeros(2, np.uint64), np.zeros(2, _COUNTED)
    _list_pairs(np.zeros(0, np.uint32), 1, False, np.zeros(1, np.int64), keys)
    _sum_pairs(keys, np.ones(1), counted["key"], counted["weight"])
