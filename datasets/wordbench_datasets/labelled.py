"""Words and phrases with labels: categories, sentiments, and a user's buckets."""

import re
from pathlib import Path

from wordbench import Dataset, InputError, UserFiles
from wordbench.vectors.questions import Labelled
from wordbench_datasets.sources import downloads
from wordbench_datasets.tables import read_lines, read_table

_TEXT_HEADING = re.compile(r"word|text|phrase|sentence|term", re.IGNORECASE)
_LABEL_HEADING = re.compile(r"label|category|bucket|class|sentiment|subject", re.IGNORECASE)


def read_labelled(path: Path, encoding: str = "utf-8-sig") -> Labelled:
    """Without a header, the label is whichever of two columns varies less, or else the second."""
    table = read_table(path, 2, encoding)
    for number, line in enumerate(table.lines[:10]):
        texts, labels = (
            [at for at, field in enumerate(line.fields) if heading.fullmatch(field)]
            for heading in (_TEXT_HEADING, _LABEL_HEADING)
        )
        if texts and labels:
            rows = [(each.get(texts[0]), each.get(labels[0])) for each in table.lines[number + 1 :]]
            break
    else:
        if odd := [line for line in table.lines if len(line.fields) != 2]:
            raise table.error(odd[0], "expected a text and a label, or a header that names them.")
        rows = [(line.fields[0], line.fields[1]) for line in table.lines]
        if len({first for first, _ in rows}) < len({second for _, second in rows}):
            rows = [(second, first) for first, second in rows]
    rows = [row for row in rows if all(row)]
    if not rows:
        raise InputError(f"{path}: no row holds a text and a label.")
    return Labelled([text for text, _ in rows], [label for _, label in rows])


class LabelledSet(Dataset):
    gives = Labelled

    def read(self) -> Labelled:
        return read_labelled(self.files()[0])


class LabelledFile(UserFiles, LabelledSet):
    """Your buckets: a word or phrase and its label a row."""

    name = "labelled"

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
