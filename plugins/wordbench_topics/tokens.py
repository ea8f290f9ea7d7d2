"""Where the tokens and their topics are kept: in memory, or on disk a block at a time."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordbench import TrainingError
from wordbench.corpus.bags import Bags, Words
from wordbench.kernels import inline


class Block(NamedTuple):
    """Whole documents, none of them empty."""

    words: Words
    starts: NDArray[np.int64]
    topics: NDArray[np.uint16]


def as_block(bags: Bags, shards: int) -> Block:
    """Sort each document by shard and then by word, so that repeats find their row in the cache."""
    per_shard = int(bags.words.max(initial=0)) // shards + 1
    span = per_shard * shards
    keys = bags.documents * span
    keys += bags.words % shards * per_shard + bags.words // shards
    keys.sort()
    shard, local = np.divmod((keys % span).astype(np.int32), per_shard)
    return Block(local * shards + shard, np.unique(bags.starts), np.zeros(len(keys), np.uint16))


@inline
def shard_range(block: Block, document: int, shard: int, shards: int) -> tuple[int, int]:
    """Return which of a document's tokens belong to a shard. They are sorted by shard."""
    start, end = block.starts[document], block.starts[document + 1]
    return _first_of(block, start, end, shard, shards), _first_of(
        block, start, end, shard + 1, shards
    )


@inline
def _first_of(block: Block, low: int, high: int, shard: int, shards: int) -> int:
    while low < high and 0 < shard < shards:
        middle = (low + high) >> 1
        before = np.uint32(block.words[middle]) % np.uint32(shards) < shard
        low, high = (middle + 1, high) if before else (low, middle)
    return low if shard < shards else high


class MemoryTokens:
    def __init__(self, blocks: Iterable[Block]) -> None:
        self._blocks = list(blocks)

    def blocks(self, write: bool = False) -> Iterator[Block]:
        """Stream the blocks. With `write`, changes to their topics are kept."""
        return iter(self._blocks)


class DiskTokens:
    """Blocks are read and written whole. Mapping the files would make them resident."""

    def __init__(self, folder: Path, sizes: list[tuple[int, int]], topics: str) -> None:
        self.folder, self.sizes, self._topics = folder, sizes, folder / topics

    @classmethod
    def write(cls, folder: Path, blocks: Iterable[Block]) -> "DiskTokens":
        folder.mkdir(exist_ok=True)
        sizes = []
        with (folder / "words").open("wb") as file:
            for block in blocks:
                file.writelines([block.starts.data, block.words.data])
                sizes.append((len(block.starts), len(block.words)))
        with (folder / "topics").open("wb") as file:
            file.truncate(2 * sum(tokens for _, tokens in sizes))
        return cls(folder, sizes, "topics")

    def blocks(self, write: bool = False) -> Iterator[Block]:
        working = self.folder / "topics"
        working.touch()
        with (
            (self.folder / "words").open("rb") as words,
            self._topics.open("rb") as topics,
            working.open("r+b") as changed,
        ):
            for starts, tokens in self.sizes:
                offsets = np.fromfile(words, np.int64, starts)
                block = Block(
                    np.fromfile(words, np.int32, tokens),
                    offsets,
                    np.fromfile(topics, np.uint16, tokens),
                )
                if len(block.words) != tokens or len(block.topics) != tokens:
                    raise TrainingError(f"The scratch files in {self.folder} were cut short.")
                yield block
                if write:
                    changed.write(block.topics.data)
        if write:
            self._topics = working

    def freeze(self, name: str) -> None:
        """Keep the topics as they are under `name`. Later changes go to another file."""
        self._topics = self._topics.replace(self.folder / name)


Tokens = MemoryTokens | DiskTokens


def check_space(folder: Path, tokens: int, documents: int) -> None:
    """A token takes 4 bytes for its word, and 2 each for its topic now and at the checkpoint."""
    needed, free = 8 * (tokens + documents), shutil.disk_usage(folder).free
    if needed > free:
        raise TrainingError(
            f"Training needs {needed >> 20:,} MB in {folder}, and {free >> 20:,} MB is free. "
            "WORDBENCH_CACHE moves that folder."
        )
