"""Owns the pool of rows: one part for each thread, which holds the words that are its own."""

import mmap
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from wordbench import InputError
from wordbench.kernels import run_threads, simd
from wordbench_topics.rows import DENSE, SLOTS, WIDE, Rows, tally, tidy, whole_slots

_NO_RESERVE = getattr(mmap, "MAP_NORESERVE", 0x4000 if hasattr(mmap, "MAP_POPULATE") else 0)
_PAGE_CELLS = mmap.PAGESIZE // 2


class WordCounts:
    """Word w belongs to the shard w modulo the number of threads."""

    def __init__(self, frequencies: NDArray[np.int64], topics: int, sparse: bool, threads: int):
        if frequencies.max() >= 1 << 32:
            raise InputError("A word occurs 2^32 times or more: list it in stop_words.")
        width = whole_slots(topics)
        # Reading a slot costs as much as several dense counts, and it takes the room of two.
        most_slots = whole_slots(width // 8) if sparse and width >= 2 * SLOTS else 0
        forms = np.where(frequencies >= 1 << 16, WIDE, SLOTS if most_slots else DENSE)
        sizes = np.where(forms > 0, 2 * forms, width * (1 - forms))
        # A growing row leaves its old cells behind: room for all that could be left between tidies.
        reach = np.minimum(frequencies + 2 * SLOTS, most_slots)
        room = sizes + np.where(forms > 0, 16 * reach + width * (frequencies > most_slots), 0)

        self.sparse, self.places = bool(most_slots), np.column_stack([sizes, forms])
        self._starts, self._tidied, end = [], [], 0
        for shard in range(threads):
            own = sizes[shard::threads]
            self.places[shard::threads, 0] = end + np.cumsum(own) - own
            self._starts.append(end)
            self._tidied.append(end + int(own.sum()))
            pages = int(room[shard::threads].sum()) // _PAGE_CELLS + 2  # reads run over
            end += pages * _PAGE_CELLS
        # Only the pages that are written become memory.
        self._memory = mmap.mmap(-1, 2 * end, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _NO_RESERVE)
        with suppress(AttributeError, OSError):
            self._memory.madvise(mmap.MADV_HUGEPAGE)
        self.pool = np.frombuffer(self._memory, np.uint16)
        self.shards = [
            Rows(
                self.pool,
                self.places,
                topics,
                width,
                most_slots,
                simd.aligned_zeros((1,), np.int64),
            )
            for _ in range(threads)
        ]
        for rows, tidied in zip(self.shards, self._tidied, strict=True):
            rows.end[0] = tidied

    def tidy(self, only_if_wasteful: bool = False) -> None:
        grown = sum(rows.end[0] for rows in self.shards) - sum(self._tidied)
        little = max((sum(self._tidied) - sum(self._starts)) // 8, 1 << 20)
        if self.sparse and (grown > little or not only_if_wasteful):
            run_threads(self._tidy_shard, range(len(self.shards)), len(self.shards))

    def histogram(self, tokens: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Return the counts that occur, and how many cells hold each."""
        small, large = np.zeros(1 << 16, np.int64), np.empty((tokens >> 16) + 1, np.int64)
        large = large[: tally(self.shards[0], small, large)]
        seen = np.flatnonzero(small)
        return np.concatenate([seen, large]), np.concatenate([small[seen], np.ones_like(large)])

    def packed(self) -> NDArray[np.uint16]:
        """Move the shards together, and return the pool. The counts can no longer change."""
        end, threads = 0, len(self.shards)
        for shard, (rows, start) in enumerate(zip(self.shards, self._starts, strict=True)):
            self.places[shard::threads, 0] -= start - end
            for at in range(start, int(rows.end[0]), 1 << 20):
                size = min(1 << 20, int(rows.end[0]) - at)
                self.pool[end : end + size] = self.pool[at : at + size]
                end += size
                if at >= end:  # hand the pages back as they empty
                    self._memory.madvise(mmap.MADV_DONTNEED, 2 * at, 2 * size)
        return self.pool[:end]

    def _tidy_shard(self, thread: int, shard: int) -> None:
        rows, threads = self.shards[shard], len(self.shards)
        words = np.argsort(self.places[shard::threads, 0], kind="stable") * threads + shard
        tidy(rows, words, self._starts[shard], np.empty((2, rows.most_slots + 1), np.uint16))
        self._tidied[shard] = int(rows.end[0])
