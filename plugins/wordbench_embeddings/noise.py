"""The distribution of negatives, dealt out among threads.

Five of a tile's seven rows are negatives. If every thread wrote to all of them, the rows would
travel between the cores' caches, and on a processor of several dies two threads would be no
faster than one. So each thread has its own share of the words. The shares are used in proportion
to their mass, which leaves the distribution over a few blocks exactly as it was.
"""

import threading

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels import random

_RUNS = 200  # for each share; neighbouring rows stay together, since processors fetch ahead
_FEWEST_WORDS = 500
_SLACK = 2  # how many blocks a share may be ahead of another


class Noise:
    def __init__(self, counts: NDArray[np.int64], power: float, threads: int) -> None:
        chances = counts.astype(np.float64) ** power
        chances /= chances.sum()
        # A word that would make up much of a share belongs to all of them.
        common = chances * threads > 0.02
        if np.count_nonzero(~common) < _FEWEST_WORDS * threads:
            common[:], threads = False, 1
        rest = np.where(common, 0, chances)
        owners = (np.cumsum(rest) / rest.sum() * _RUNS * threads).astype(np.int64) % threads
        self._masses = np.bincount(owners, rest, threads) / rest.sum() * threads
        self.shares = []
        for share, mass in enumerate(self._masses):
            words = np.flatnonzero(common | (owners == share))
            weights = chances[words] * np.where(common[words], 1, threads / mass)
            self.shares.append(random.alias_table(words, weights))
        self.whole = (
            random.alias_table(np.arange(len(counts)), chances) if threads > 1 else self.shares[0]
        )
        self._used = np.zeros(threads)
        self._turn = threading.Lock()

    def share_for(self, thread: int) -> NDArray[np.uint32]:
        """Return the table for a thread's next block: its own, unless another is behind."""
        with self._turn:
            chosen, last = thread % len(self.shares), int(self._used.argmin())
            if self._used[chosen] - self._used[last] >= _SLACK:
                chosen = last
            self._used[chosen] += 1 / self._masses[chosen]
        return self.shares[chosen]
