"""The output rows, with a copy of the busiest for each thread.

Threads would stall on the commonest words and on the top of the tree at every few steps. Each
works on its own copies of those instead, and after each block the shared rows move by the threads'
mean change. These rows are trained so often that, once they have settled, they lose little by it.
"""

import numpy as np

from wordbench.kernels import simd
from wordbench_embeddings.tile import Floats

_MOST_BUSY = 128
_GAP = 16  # rows between two threads' copies, so that fetching ahead does not cross over


class Outputs:
    """`matrix` holds a row for each word, then one for each node, then the threads' copies."""

    def __init__(self, words: int, nodes: int, width: int, threads: int) -> None:
        self.words, self._threads = words, threads
        self.busy = min(_MOST_BUSY, max(words, nodes) // 16) if threads > 1 else 0
        starts = [0, words] if words and nodes else [0]
        self._originals = np.concatenate([np.arange(self.busy) + start for start in starts])
        self.shared_rows, self._stride = words + nodes, len(self._originals) + _GAP
        self.matrix = simd.aligned_zeros((self.shared_rows + threads * self._stride, width))

    def copies_start(self, thread: int) -> int:
        """Return where a thread's copies are: first the words', then the nodes'."""
        return self.shared_rows + thread * self._stride + _GAP

    def check_out(self, thread: int) -> Floats:
        """Refresh a thread's copies, and return them as they are now."""
        before: Floats = self.matrix[self._originals]
        self._copies(thread)[:] = before
        return before

    def check_in(self, thread: int, before: Floats) -> None:
        with np.errstate(all="ignore"):  # divergence is reported at the end of the epoch
            self.matrix[self._originals] += (self._copies(thread) - before) / self._threads

    def _copies(self, thread: int) -> Floats:
        return self.matrix[self.copies_start(thread) :][: len(self._originals)]
