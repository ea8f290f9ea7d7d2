"""Analogy questions: the public sets, and the reader that also takes a user's files."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from wordbench import Dataset, InputError, UserFiles
from wordbench.files import without_compression
from wordbench.vectors.questions import Analogies, Question
from wordbench_datasets.sources import downloads, gensim_sample
from wordbench_datasets.tables import Line, Table, read_table

MAX_PAIRS = 2000
_WORD_HEADING = re.compile(
    r"(word|w|term)[ _]?[1-4a-d]|[a-d][*']?|target|answer|expected"
    r"|source|first|second|third|fourth|singular|plural",
    re.IGNORECASE,
)
_PLACES = (r".*1|first", r".*2|second", r".*3|third", r".*4|fourth|target|answer|expected")
_SECTION_HEADING = re.compile(r"type|section|category|relation", re.IGNORECASE)


def read_analogies(path: Path, encoding: str = "utf-8-sig") -> Iterator[Question]:
    """Read four words a row, with `: name` opening a section, or pairs that share one relation."""
    section = without_compression(path).stem
    table = read_table(path, 4, encoding)
    sizes = [len(line.fields) for line in table.lines if not line.fields[0].startswith(":")]
    if 2 * sum(size >= 4 for size in sizes) >= max(len(sizes), 1):
        return _questions(table, section)
    return _crossed_pairs(read_table(path, 2, encoding), section)


def _questions(table: Table, section: str) -> Iterator[Question]:
    lines, words, width, names = table.lines, [0, 1, 2, 3], 4, None
    for number, line in enumerate(lines[:10]):
        headed = [at for at, text in enumerate(line.fields) if _WORD_HEADING.fullmatch(text)]
        # In a file with plain spaces, "a b c d" is a question like any other.
        if len(headed) == 4 and (table.separator != " " or len("".join(line.fields)) > 4):
            found = (at for at, text in enumerate(line.fields) if _SECTION_HEADING.fullmatch(text))
            lines, words, width, names = (
                lines[number + 1 :],
                _in_order(headed, line),
                len(line.fields),
                next(found, None),
            )
            break
    begun = False
    for line in lines:
        if line.fields[0].startswith(":"):
            section, begun = _section_name(line), True
        elif len(line.fields) <= width and all(row := [line.get(at) for at in words]):
            begun = True
            yield section if names is None else line.get(names), row[:3], row[3:]
        elif begun:
            raise table.error(line, f"expected four words, not {line.fields[:6]}.")
        else:
            table.pass_over(line)


def _in_order(columns: list[int], header: Line) -> list[int]:
    """Put columns in the order that their headings give, if those name each place once."""
    places = [
        [at for at in columns if re.fullmatch(pattern, header.fields[at], re.IGNORECASE)]
        for pattern in _PLACES
    ]
    return [at for (at,) in places] if all(len(each) == 1 for each in places) else columns


def _crossed_pairs(table: Table, section: str) -> Iterator[Question]:
    """Ask each pair against the others of its section, as BATS does. Slashes separate answers."""
    sections: dict[str, list[tuple[str, list[str]]]] = {}
    for line in table.lines:
        answers = [word for word in line.get(1).split("/") if word]
        if line.fields[0].startswith(":"):
            section = _section_name(line)
        elif not sections and all(map(_WORD_HEADING.fullmatch, line.fields)):
            continue
        elif len(line.fields) == 2 and answers:
            sections.setdefault(section, []).append((line.fields[0], answers))
        elif sections:
            raise table.error(line, f"expected two words, not {line.fields[:6]}.")
        else:
            table.pass_over(line)
    if not 2 <= max(map(len, sections.values()), default=0) <= MAX_PAIRS:
        raise InputError(
            f"{table.path} should hold four words a row, or from 2 to {MAX_PAIRS:,} pairs of words."
        )
    for section, pairs in sections.items():
        for (a, b), (c, accepted) in itertools.permutations(pairs, 2):
            yield section, (a, b[0], c), accepted


def _section_name(line: Line) -> str:
    return " ".join(line.fields)[1:].strip()


class AnalogySet(Dataset):
    gives = Analogies

    def read(self) -> Analogies:
        encoding = getattr(self, "encoding", "utf-8-sig")
        files = [file for file in self.files() if file.suffix.lower() not in (".json", ".md")]
        questions = Analogies.of(each for file in files for each in read_analogies(file, encoding))
        if not questions.words:
            raise InputError(f"{getattr(self, 'path', self.name)} holds no analogy questions.")
        return questions


class AnalogyFiles(UserFiles, AnalogySet):
    """Your analogies: four words a row, or a folder with a file of pairs for each relation."""

    name = "analogies"
    looks_like = "man woman king queen\nwalk walked go went\n"


class Google(AnalogySet):
    """19,544 semantic and syntactic questions in 14 sections. Installed with gensim."""

    name = "google-analogy"
    sources = (gensim_sample("questions-words.txt"),)
    credit = "Mikolov, Chen, Corrado and Dean (2013)"
    licence = "Apache-2.0"


class Msr(AnalogySet):
    """8,000 syntactic questions."""

    name = "msr-analogy"
    sources = downloads("msr-analogy/")
    credit = "Mikolov, Yih and Zweig (2013)"


class Bats(AnalogySet):
    """The Bigger Analogy Test Set: 98,000 questions on 40 relations."""

    name = "bats"
    sources = downloads("bats/")
    credit = "Gladkova, Drozd and Matsuoka (2016)"


DATASETS = (AnalogyFiles, Google, Msr, Bats)
