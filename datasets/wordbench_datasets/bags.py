"""Bags of words in the UCI format: three header lines, then rows of document, word and count."""

import glob
import io
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Self

import numpy as np
from numpy.typing import NDArray

from wordbench import InputError, UserFiles, option
from wordbench.corpus.corpus import BLOCK, DOCUMENT_END, WORD_SEPARATOR, Ids
from wordbench.corpus.datasets import CorpusDataset
from wordbench.files import reading, without_compression
from wordbench_datasets.sources import downloads
from wordbench_datasets.tables import read_lines

MAX_WORDS = 20_000_000
MAX_DOCUMENTS = MAX_COUNT = (1 << 31) - 1


class UciBags(CorpusDataset):
    def paths(self) -> tuple[Path, Path | None]:
        """Return the file of counts and the file of words."""
        counts, vocabulary = self.files()
        return counts, vocabulary

    def prepare(self, folder: Path) -> None:
        path, vocabulary = self.paths()
        writer, encoding = self.writer(folder), getattr(self, "encoding", "utf-8")
        with reading(path, encoding) as file:
            documents, size, entries, line = _header(file, path)
            words = _words(vocabulary, size, encoding)
            rows = _checked_rows(file, path, line, (documents, size, MAX_COUNT), entries)
            writer.add("train", _ids(rows, documents))
        writer.finish_with(words)


def _header(file: IO[str], path: Path) -> tuple[int, int, int, int]:
    numbers: list[int] = []
    line = 0
    while len(numbers) < 3:
        text, line = file.readline(100), line + 1
        if text.strip().isdecimal():
            numbers.append(int(text.strip()))
        elif not text.isspace():
            raise InputError(
                f"{path}, line {line}: expected the numbers of documents, words and rows."
            )
    if numbers[0] > MAX_DOCUMENTS or numbers[1] > MAX_WORDS:
        raise InputError(
            f"{path}: the limits are {MAX_DOCUMENTS:,} documents and {MAX_WORDS:,} words."
        )
    return numbers[0], numbers[1], numbers[2], line + 1


def _words(path: Path | None, size: int, encoding: str) -> list[str]:
    if path is None:
        return [str(number) for number in range(1, size + 1)]
    lines = read_lines(path, encoding)
    words = [line.replace(WORD_SEPARATOR, " ").strip() for line in lines if line.strip()]
    if len(words) != size:
        raise InputError(f"{path} has {len(words):,} words, and the counts' header says {size:,}.")
    return words


def _parse(text: str) -> NDArray[np.int64] | None:
    spaced = text.replace(",", " ").replace(";", " ").replace("\u00a0", " ")
    if not spaced.isascii():
        return None  # loadtxt looks each character up in C's table of digits, and can crash
    with warnings.catch_warnings(action="ignore"):
        try:
            rows = np.loadtxt(io.StringIO(spaced), np.int64, comments=None, ndmin=2)
        except ValueError:
            return None
    return rows.reshape(-1, 3) if not rows.size or rows.shape[1] == 3 else None


def _checked_rows(
    file: IO[str], path: Path, line: int, limits: tuple[int, int, int], promised: int
) -> Iterator[NDArray[np.int64]]:
    def is_sound(rows: NDArray[np.int64] | None, after: int) -> bool:
        if rows is None or not ((rows >= (1, 1, 0)) & (rows <= limits)).all():
            return False
        return bool((np.diff(rows[:, 0], prepend=after) >= 0).all())

    document = seen = 0
    while text := file.read(BLOCK) + file.readline(BLOCK):
        rows = _parse(text)
        if rows is None or not is_sound(rows, document):
            for number, row in enumerate(text.split("\n"), line):
                if (one := _parse(row)) is None or not is_sound(one, document):
                    raise InputError(
                        f"{path}, line {number}: expected a document from {max(document, 1)} to "
                        f"{limits[0]}, a word from 1 to {limits[1]} and a count, not {row[:40]!r}."
                    )
                document = one[:, 0].max(initial=document)
        elif len(rows):
            yield rows
            document, seen = rows[-1, 0], seen + len(rows)
        line += text.count("\n")
    if seen != promised:
        raise InputError(f"{path}: the header promises {promised:,} rows, and there are {seen:,}.")


def _ids(blocks: Iterator[NDArray[np.int64]], documents: int) -> Iterator[Ids]:
    current = 1
    for rows in blocks:
        ends = np.diff(rows[:, 0], prepend=current)
        values = np.column_stack([np.full(len(rows), DOCUMENT_END), rows[:, 1] - 1]).ravel()
        yield from _repeated(values, np.column_stack([ends, rows[:, 2]]).ravel())
        current = rows[-1, 0]
    yield from _repeated(np.array([DOCUMENT_END]), np.array([documents - current + 1]))


def _repeated(values: NDArray[np.int64], counts: NDArray[np.int64]) -> Iterator[Ids]:
    """`np.repeat` in pieces, since one count may be huge."""
    ends = np.cumsum(counts)
    for start in range(0, ends[-1], BLOCK):
        within = np.diff(np.clip(ends, start, start + BLOCK), prepend=start)
        yield np.repeat(values.astype(np.uint32), within.astype(np.int64))


class UciFiles(UserFiles, UciBags):
    """Your bag of words in the UCI format: docword.NAME, with its words in vocab.NAME."""

    name = "uci"

    vocabulary: Path | None = option(None, "A word a line; by default vocab.NAME beside the counts")

    @classmethod
    def example(cls, folder: Path) -> Self:
        (folder / "docword.txt").write_text("2\n2\n3\n1 1 4\n1 2 1\n2 2 3\n")
        (folder / "vocab.txt").write_text("cat\ndog\n")
        return cls(path=folder / "docword.txt", vocabulary=folder / "vocab.txt")

    @classmethod
    def preference(cls, path: Path) -> int:
        return 2 if path.name.lower().startswith("docword") else 0

    def with_companions(self) -> Self:
        rest = without_compression(self.path).name[len("docword") :]
        beside = sorted(self.path.parent.glob(f"[vV]ocab{glob.escape(rest)}*"))
        if self.vocabulary or not self.preference(self.path) or not beside:
            return self
        return self.model_copy(update={"vocabulary": beside[0]})

    def paths(self) -> tuple[Path, Path | None]:
        return self.path, self.vocabulary


class UciCatalogue(UciBags):
    credit = "Newman (2008), UCI Machine Learning Repository"
    licence = "CC BY 4.0"


class Kos(UciCatalogue):
    """3,430 blog entries from Daily Kos, as bags of words."""

    name = "kos"
    sources = downloads("uci_kos/")


class Nips(UciCatalogue):
    """1,500 conference papers, as bags of words."""

    name = "nips"
    sources = downloads("uci_nips/")


class Enron(UciCatalogue):
    """The Enron emails, as bags of words."""

    name = "enron"
    sources = downloads("uci_enron/")


class NyTimes(UciCatalogue):
    """300,000 New York Times articles, as bags of words. No checksum is pinned."""

    name = "nytimes"
    sources = downloads("uci_nytimes/")


class PubMed(UciCatalogue):
    """8.2M PubMed abstracts, 730M tokens, as bags of words. No checksum is pinned."""

    name = "pubmed"
    sources = downloads("uci_pubmed/")


DATASETS = (UciFiles, Kos, Nips, Enron, NyTimes, PubMed)
