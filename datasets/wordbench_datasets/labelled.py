"""Words and phrases with labels: categories, sentiments, and a user's buckets."""

import re
from collections import Counter
from pathlib import Path

from wordbench import Dataset, InputError, UserFiles
from wordbench.vectors.questions import Labelled
from wordbench_datasets.sources import downloads
from wordbench_datasets.tables import Line, Table, read_lines, read_table

_TEXT_HEADING = re.compile(r"word|text|phrase|sentence|term", re.IGNORECASE)
_LABEL_HEADING = re.compile(r"label|category|bucket|class|sentiment|subject", re.IGNORECASE)


def read_labelled(path: Path, encoding: str = "utf-8-sig") -> Labelled:
    table = read_table(path, 2, encoding)
    lines, text, label = _by_header(table) or _by_content(table)
    lines = [line for line in lines if line.get(text)]
    if unlabelled := [line for line in lines if not line.get(label)]:
        table.warn(unlabelled[0], f"{len(unlabelled):,} rows have no label, and are passed over.")
    lines = [line for line in lines if line.get(label)]
    if not lines:
        raise InputError(f"{path}: no row holds a text and a label.")
    return Labelled([line.get(text) for line in lines], [line.get(label) for line in lines])


def _by_header(table: Table) -> tuple[list[Line], int, int] | None:
    """Return the rows of data, and the columns of the text and the label."""
    for number, header in enumerate(table.lines[:10]):
        texts, labels = (
            [at for at, field in enumerate(header.fields) if heading.fullmatch(field)]
            for heading in (_TEXT_HEADING, _LABEL_HEADING)
        )
        if texts and labels:
            lines = table.lines[number + 1 :]
            if odd := [line for line in lines if len(line.fields) > len(header.fields)]:
                raise table.error(odd[0], "there are more fields than headings. Quote the text.")
            return lines, texts[0], labels[0]
    return None


def _by_content(table: Table) -> tuple[list[Line], int, int]:
    """The label is whichever of two columns varies less, or else the second."""
    lines = table.lines
    start = next((at for at, line in enumerate(lines[:10]) if len(line.fields) == 2), 0)
    if odd := [line for line in lines[start:] if len(line.fields) != 2]:
        raise table.error(odd[0], "expected a text and a label, or a header that names them.")
    firsts, seconds = (Counter(line.fields[at] for line in lines[start:]) for at in (0, 1))
    label, sizes = (0, firsts) if len(firsts) < len(seconds) else (1, seconds)
    lone = [name for name, size in sizes.items() if size == 1]
    start += len(sizes) > 2 and lone == [lines[start].fields[label]]  # a header in other words
    for line in lines[:start]:
        table.pass_over(line)
    return lines[start:], 1 - label, label


class LabelledSet(Dataset):
    gives = Labelled

    def read(self) -> Labelled:
        return read_labelled(self.files()[0])


class LabelledFile(UserFiles, LabelledSet):
    """Your buckets: a word or phrase and its label a row."""

    name = "labelled"
    looks_like = "cat,animal\ndog,animal\nrye bread,food\nrice,food\n"

    def read(self) -> Labelled:
        return read_labelled(self.path, self.encoding)


class AlmuharebPoesio(LabelledSet):
    """402 nouns in 21 categories."""

    name = "ap"
    sources = downloads("ap/")
    credit = "Almuhareb and Poesio"


class Bless(LabelledSet):
    """200 concrete nouns in categories."""

    name = "bless"
    sources = downloads("bless/")
    credit = "Baroni and Lenci"


class Battig(LabelledSet):
    """5,231 answers in category norms."""

    name = "battig"
    sources = downloads("battig/")
    credit = "Battig and Montague"


class Esslli(LabelledSet):
    """45 verbs in classes."""

    name = "esslli2008"
    sources = downloads("esslli2008/")
    credit = "Baroni, Evert and Lenci"


class Sst(LabelledSet):
    """The test sentences of the Stanford Sentiment Treebank, in three classes."""

    name = "sst"
    sources = downloads("sst/test")
    credit = "Socher et al. (2013)"

    def read(self) -> Labelled:
        trees = [line for line in read_lines(self.files()[0]) if line]
        names = ["negative", "negative", "neutral", "positive", "positive"]
        texts = [" ".join(re.findall(r"\(\d ([^()]+)\)", tree)) for tree in trees]
        return Labelled(texts, [names[int(tree[1])] for tree in trees])


class Vader(LabelledSet):
    """VADER's rated tweets and snippets. A rating within 0.5 of 0 counts as neutral."""

    name = "vader"
    sources = downloads("vader/")
    credit = "Hutto and Gilbert (2014)"
    licence = "MIT"

    def read(self) -> Labelled:
        rows = [
            line.split("\t", 2)
            for file in self.files()
            for line in read_lines(file)
            if line.strip()
        ]
        signs = [(float(row[1]) > 0.5) - (float(row[1]) < -0.5) for row in rows]
        return Labelled(
            [row[2] for row in rows], [("neutral", "positive", "negative")[sign] for sign in signs]
        )


DATASETS = (LabelledFile, AlmuharebPoesio, Bless, Battig, Esslli, Sst, Vader)
