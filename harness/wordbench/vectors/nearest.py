"""The rows with the highest dot products, on the processor or through torch."""

import math

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from wordbench.kernels import kernel, run_threads, simd
from wordbench.kernels.simd import LANES
from wordbench.vectors.model import Matrix

Found = tuple[NDArray[np.int64], Matrix]
"""For each query, rows and their products, highest first."""

_QUERIES, _ROWS = 1024, 256  # many queries repay BLAS for repacking the rows
_PRODUCTS_ON_DEVICE = 1 << 27
_BLAS = ThreadpoolController()


def nearest(vectors: Matrix, queries: Matrix, count: int, threads: int) -> Found:
    rows = np.zeros((len(queries), count), np.int64)
    best = np.full((len(queries), count), -np.inf, np.float32)
    blocks = threads * math.ceil(len(queries) / (threads * _QUERIES))
    size = math.ceil(len(queries) / blocks)
    step = _ROWS * (_QUERIES // size)

    def search(thread: int, first: int) -> None:
        own = slice(first, first + size)
        products = simd.aligned_zeros((len(rows[own]), step + LANES))
        for start in range(0, len(vectors), step):
            block = vectors[start : start + step]
            np.matmul(queries[own], block.T, out=products[:, : len(block)])
            _keep_best(products, len(block), start, rows[own], best[own])

    with _BLAS.limit(limits=1):
        run_threads(search, range(0, len(queries), size), threads)
    return rows, best


@kernel
def _keep_best(
    products: Matrix, size: int, start: int, rows: NDArray[np.int64], best: Matrix
) -> None:
    last = best.shape[1] - 1
    for query in range(len(products)):
        own = query * products.shape[1]
        highest = simd.load(products, own, 0)
        for at in range(LANES, size, LANES):
            highest = simd.maximum(highest, simd.load(products, own, at))
        for at in range(0, size if simd.count_at_least(highest, best[query, last]) else 0, LANES):
            if not simd.count_at_least(simd.load(products, own, at), best[query, last]):
                continue
            for column in range(at, min(at + LANES, size)):
                value, place = products[query, column], last
                if value > best[query, last]:
                    while place and best[query, place - 1] < value:
                        best[query, place], rows[query, place] = (
                            best[query, place - 1],
                            rows[query, place - 1],
                        )
                        place -= 1
                    best[query, place], rows[query, place] = value, start + column


class TorchSearch:
    """Keeps the vectors on a device, which only the best of each query leave."""

    def __init__(self, vectors: Matrix, device: str) -> None:
        import torch

        self._vectors = torch.as_tensor(vectors, device=device)

    def __call__(self, queries: Matrix, count: int) -> Found:
        batches = self._vectors.new_tensor(queries).split(
            _PRODUCTS_ON_DEVICE // len(self._vectors) + 1
        )
        tops = [(batch @ self._vectors.T).topk(count) for batch in batches]
        rows = np.concatenate([top.indices.cpu().numpy() for top in tops])
        return rows, np.concatenate([top.values.cpu().numpy() for top in tops])
