"""Write a prepared corpus from streams of ids: hold out documents, count, and sort by count."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordbench.corpus.corpus import DOCUMENT_END, LINE_END, WORD_SEPARATOR, Ids, read_blocks
from wordbench.corpus.scanning import Bytes, count_ids, rename_ids, reorder_words
from wordbench.files import write_json

_GOLDEN_RATIO = (5**0.5 - 1) / 2


def is_held_out(documents: NDArray[np.int64] | int, share: float) -> Any:
    """Choose documents by their numbers alone, spread evenly and in no fixed period."""
    return (documents + 1) * _GOLDEN_RATIO % 1 < share


class CorpusWriter:
    """The share `held_out` of `train` goes to `test`. A split ends after `limit` documents."""

    def __init__(self, folder: Path, held_out: float = 0, limit: int | None = None) -> None:
        self._folder, self._held_out, self._limit = folder, held_out, limit or 1 << 62
        self._splits: dict[str, dict[str, int]] = {}
        self._documents: Counter[str] = Counter()
        self._labelled: Counter[str] = Counter()
        self._labels: dict[str, list[str]] = {}

    def add(self, split: str, blocks: Iterable[Ids]) -> None:
        if self._documents[split] >= self._limit:
            return
        for block in blocks:
            ends, before = block == DOCUMENT_END, self._documents[split]
            self._documents[split] += int(np.count_nonzero(ends))
            full = self._documents[split] >= self._limit
            if full or (split == "train" and self._held_out):
                documents = before + np.cumsum(ends) - ends
                wanted = documents < self._limit
                if split == "train" and self._held_out:
                    held = is_held_out(documents, self._held_out)
                    self._append("test", block[wanted & held])
                    wanted &= ~held
                block = block[wanted]
            self._append(split, block)
            if full:
                break

    def label(self, split: str, label: str) -> None:
        """Give the next document of a split its label, before its ids are added."""
        document = self._labelled[split]
        self._labelled[split] += 1
        if document < self._limit:
            held = split == "train" and is_held_out(document, self._held_out)
            self._labels.setdefault("test" if held else split, []).append(label)

    def finish(self, words: bytes, word_of: Ids, tokenised: dict[str, str] | None) -> None:
        """`words` are each followed by a separator, and `word_of` maps the ids added to them."""
        self._append("train", np.empty(0, np.uint32))
        ends = np.flatnonzero(np.frombuffer(words, np.uint8) == ord(WORD_SEPARATOR)) + 1
        seen = np.zeros(len(word_of), np.int64)
        for block in read_blocks(self._file("train")):
            count_ids(block, seen)
        counts = np.zeros(len(ends), np.int64)
        np.add.at(counts, word_of, seen)
        order = np.argsort(-counts, kind="stable")
        rank = np.empty(len(order), np.uint32)
        rank[order] = np.arange(len(order))
        for split in self._splits:
            self._rename(split, rank[word_of], len(rank))

        self._write_words(np.frombuffer(words, np.uint8), ends, order)
        (self._folder / "counts").write_bytes(counts[order].data)
        write_json(self._folder / "corpus.json", {"splits": self._splits, "tokenised": tokenised})

    def finish_with(self, words: Iterable[str], tokenised: dict[str, str] | None = None) -> None:
        """`words` spell the ids added, in turn. Ids of one spelling become one word."""
        index: dict[str, int] = {}
        word_of = np.array([index.setdefault(word, len(index)) for word in words], np.uint32)
        self.finish("".join(word + WORD_SEPARATOR for word in index).encode(), word_of, tokenised)

    def _write_words(self, words: Bytes, ends: NDArray[np.int64], order: NDArray[np.int64]) -> None:
        moved, new_ends = np.empty_like(words), np.empty_like(ends)
        reorder_words(words, ends, order, moved, new_ends)
        (self._folder / "words").write_bytes(moved.data)
        (self._folder / "word-ends").write_bytes(new_ends.data)

    def _append(self, split: str, block: Ids) -> None:
        totals = self._splits.setdefault(split, {"tokens": 0, "documents": 0, "labels": 0})
        totals["tokens"] += int(np.count_nonzero(block < LINE_END))
        totals["documents"] += int(np.count_nonzero(block == DOCUMENT_END))
        with self._file(split).open("ab") as file:
            file.write(block.data)
        if labels := self._labels.pop(split, None):
            totals["labels"] += len(labels)
            with self._file(split).with_suffix(".labels").open("a", encoding="ascii") as text:
                text.writelines(json.dumps(label) + "\n" for label in labels)

    def _rename(self, split: str, names: Ids, words: int) -> None:
        document, seen = 1, np.zeros((words, 2), np.int64)
        with self._file(split).open("r+b") as file:
            for block in read_blocks(self._file(split)):
                document = rename_ids(block, names, document, seen)
                file.write(block.data)
        if split == "train":
            (self._folder / "document-counts").write_bytes(seen[:, 0].tobytes())

    def _file(self, split: str) -> Path:
        return self._folder / f"{split}.ids"
