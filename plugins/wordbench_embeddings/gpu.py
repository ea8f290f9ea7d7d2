"""Skip-gram on a GPU: torch draws the windows and negatives, and `gpu_tile` trains them."""

import functools
import math
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from wordbench import Context
from wordbench.kernels import random
from wordbench_embeddings.gpu_tile import train_tiles
from wordbench_embeddings.network import LAST_RATE, Reader, check_weights
from wordbench_embeddings.sampling import keep_chances
from wordbench_embeddings.tile import Floats

if TYPE_CHECKING:
    from wordbench_embeddings.word2vec import Amplified

_CHUNK = 1 << 24
_CHUNKS_KEPT = 16  # on the device, between epochs
_PROGRAMS_PER_PROCESSOR = 8
_SHORTEST_STRETCH = 2000
_MOST_AT_ONCE = 16.0
_TARGETS = 32
_LANES = 64
_WARPS = 2


class Positions(NamedTuple):
    """The words that stay after thinning: each with its negatives, and its window's two ends."""

    candidates: Tensor
    firsts: Tensor
    lasts: Tensor


class GpuNetwork:
    """Thousands of positions train at once, and add their changes to the shared rows.

    The changes to a common word would all start from the same stale row, and overshoot together.
    So a word that is in more than `_MOST_AT_ONCE` tiles at a time takes only a share of each.
    """

    def __init__(self, options: "Amplified", counts: NDArray[np.int64], context: Context) -> None:
        self._options, self._context = options, context
        self._generator = torch.Generator(context.device).manual_seed(context.seed)
        keep, noise = (
            keep_chances(counts, options.sample),
            counts.astype(float) ** options.noise_power,
        )
        self._kept = counts * keep[:-1] / (counts * keep[:-1]).sum()
        self._drawn = noise / noise.sum()
        self._keep = self._tensor(keep)
        table = random.alias_table(np.arange(len(counts)), noise)
        self._aliases = self._tensor(table[:, :2].astype(np.int32).ravel())
        self._thresholds = self._tensor((table[:, 2] / 2**32).astype(np.float32))

        self._inputs = self._keep.new_zeros(len(counts), -(-options.dim // 16) * 16)
        self._outputs = torch.zeros_like(self._inputs)
        self._inputs[:, : options.dim] = (
            self._uniform(len(counts), options.dim) * 2 - 1
        ) / options.dim

    @property
    def vectors(self) -> Floats:
        return np.asarray(self._inputs[:, : self._options.dim].cpu())

    @property
    def output_vectors(self) -> Floats:
        return np.asarray(self._outputs[:, : self._options.dim].cpu())

    def train(self, read: Reader, length: int) -> None:
        options, context = self._options, self._context
        chunks = math.ceil(length / min(_CHUNK, 8 * _CHUNK // (options.negative + 1)))
        size, total = math.ceil(length / chunks), chunks * options.epochs
        fall = options.rate * (1 - LAST_RATE) / total
        upload = functools.lru_cache(_CHUNKS_KEPT)(
            lambda chunk: self._tensor(read(chunk * size, size).view(np.int32))
        )
        order = np.random.default_rng(context.seed)
        for epoch in range(options.epochs):
            loss = pairs = 0.0
            for number, chunk in enumerate(order.permutation(chunks).tolist(), epoch * chunks):
                positions = self.draw(upload(chunk))
                loss += self.train_positions(positions, options.rate - fall * number, fall)
                pairs += float((positions.lasts - positions.firsts).sum())
                context.progress(number + 1, total)
            largest = torch.maximum(self._inputs.abs().max(), self._outputs.abs().max())
            check_weights(np.asarray(largest.cpu()), epoch + 1, options)
            if pairs:
                context.log("loss", epoch + 1, loss / pairs)

    def draw(self, ids: Tensor) -> Positions:
        """`ids` are signed, so that the ends of lines are below 0."""
        is_end, words = ids < 0, len(self._keep) - 1
        chances = self._keep[torch.where(is_end, words, ids.clamp(max=words))]
        stays = self._uniform(len(ids)) < chances
        centres, lines = ids[stays], is_end.cumsum(0, dtype=torch.int32)[stays]
        places = torch.arange(len(centres), dtype=torch.int32, device=ids.device)
        reaches = 1 + self._below(self._options.window, len(centres))
        line_starts = torch.searchsorted(lines, lines, out_int32=True)
        line_ends = torch.searchsorted(lines, lines, out_int32=True, right=True)
        columns = self._below(words, len(centres), self._options.negative)
        negatives = self._aliases[
            2 * columns + (self._uniform(*columns.shape) >= self._thresholds[columns])
        ]
        return Positions(
            torch.column_stack([centres, negatives]),
            torch.maximum(places - reaches, line_starts),
            torch.minimum(places + reaches, line_ends - 1),
        )

    def train_positions(self, positions: Positions, rate: float, fall: float) -> float:
        """Train at a rate that falls by `fall` in all, and return the sum of the losses."""
        options, (count, each) = self._options, positions.candidates.shape
        if not count:
            return 0.0
        processors = torch.cuda.get_device_properties().multi_processor_count
        programs = min(_PROGRAMS_PER_PROCESSOR * processors, math.ceil(count / _SHORTEST_STRETCH))
        stretch, group = math.ceil(count / programs), min(max(_TARGETS // each, 1), 6)
        as_target = self._kept + options.amplify * options.negative * self._drawn
        shares = [
            self._tensor(1 / np.maximum(programs * group * uses / _MOST_AT_ONCE, 1)).float()
            for uses in (self._kept, as_target)
        ]
        losses, width = self._keep.new_zeros(programs), self._inputs.shape[1]
        train_tiles[programs,](
            self._inputs,
            self._outputs,
            *shares,
            *positions,
            losses,
            count,
            stretch,
            float(rate),
            float(fall / stretch),
            float(options.amplify),
            WINDOW=options.window,
            EACH=each,
            GROUP=group,
            WIDTH=width,
            ROWS=_block(group + 2 * options.window),
            TARGETS=_block(group * each),
            LANES=_LANES,
            num_warps=_WARPS,
            num_stages=1,  # fetching rows a step ahead would miss this step's changes
        )
        return float(losses.sum())

    def _tensor(self, array: NDArray[np.generic]) -> Tensor:
        return torch.as_tensor(array, device=self._context.device)

    def _uniform(self, *shape: int) -> Tensor:
        return self._keep.new_empty(shape).uniform_(generator=self._generator)

    def _below(self, limit: int, *shape: int) -> Tensor:
        return self._aliases.new_empty(shape).random_(limit, generator=self._generator)


def _block(size: int) -> int:
    """Return the power of two that holds `size`. The matrix units take 16 or more."""
    return max(1 << (size - 1).bit_length(), 16)


def warm_up(options: "Amplified") -> None:
    """Compile the kernel, by training on two words."""
    gentle = options.model_copy(update={"epochs": 1, "rate": 1e-9, "sample": 0})
    network = GpuNetwork(gentle, np.array([1, 1]), Context(0, 1, Path(), Path(), "cuda"))
    network.train(lambda start, count: np.arange(2, dtype=np.uint32), 2)
