"""Write a prepared corpus from streams of ids: hold out documents, count, and sort by count."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.corpus import DOCUMENT_END, LINE_END, WORD_SEPARATOR, Ids, read_blocks
from wordbench.corpus.scanning import count_ids, rename_ids
from wordbench.errors import InputError
from wordbench.files import write_json

_GOLDEN_RATIO = (5**0.5 - 1) / 2


def is_held_out(documents: NDArray[np.int64], share: float) -> NDArray[np.bool_]:
    """Choose documents by their numbers alone, spread evenly and in no fixed period."""
    return (documents + 1) * _GOLDEN_RATIO % 1 < share


class CorpusWriter:
    def __init__(self, folder: Path, held_out: float = 0) -> None:
        self._folder, self._held_out = folder, held_out
        self._splits: dict[str, dict[str, int]] = {}

    def add(self, split: str, blocks: Iterable[Ids]) -> None:
        """Append ids to a split. The share `held_out` of `train` goes to `test`."""
        for block in blocks:
            if split == "train" and self._held_out:
                ends = block == DOCUMENT_END
                before = sum(self._documents(name) for name in ("train", "test"))
                held = is_held_out(before + np.cumsum(ends) - ends, self._held_out)
                self._append("test", block[held])
                block = block[~held]
            self._append(split, block)

    def finish(self, words: bytes, word_of: Ids, source: str) -> None:
        """`words` are each followed by a separator, and `word_of` maps the ids added to them."""
        ends = np.flatnonzero(np.frombuffer(words, np.uint8) == ord(WORD_SEPARATOR)) + 1
        seen = np.zeros(len(word_of), np.int64)
        for block in read_blocks(self._file("train")):
            count_ids(block, seen)
        if not seen.any():
            raise InputError(f"{source} holds no words to train on.")
        counts = np.zeros(len(ends), np.int64)
        np.add.at(counts, word_of, seen)
        order = np.argsort(-counts, kind="stable")
        rank = np.empty(len(order), np.uint32)
        rank[order] = np.arange(len(order))
        for split in self._splits:
            self._rename(split, rank[word_of])

        starts = np.concatenate([[0], ends[:-1]])[order]
        lengths = ends[order] - starts
        new_ends = np.cumsum(lengths)
        moved = np.repeat(starts - (new_ends - lengths), lengths) + np.arange(len(words))
        (self._folder / "words").write_bytes(np.frombuffer(words, np.uint8)[moved].data)
        (self._folder / "word-ends").write_bytes(new_ends.data)
        (self._folder / "counts").write_bytes(counts[order].data)
        write_json(self._folder / "corpus.json", {"splits": self._splits})

    def _documents(self, split: str) -> int:
        return self._splits.get(split, {}).get("documents", 0)

    def _append(self, split: str, block: Ids) -> None:
        totals = self._splits.setdefault(split, {"tokens": 0, "documents": 0})
        totals["tokens"] += int(np.count_nonzero(block < LINE_END))
        totals["documents"] += int(np.count_nonzero(block == DOCUMENT_END))
        with self._file(split).open("ab") as file:
            file.write(block.data)

    def _rename(self, split: str, names: Ids) -> None:
        with self._file(split).open("r+b") as file:
            for block in read_blocks(self._file(split)):
                rename_ids(block, names)
                file.write(block.data)

    def _file(self, split: str) -> Path:
        return self._folder / f"{split}.ids"
