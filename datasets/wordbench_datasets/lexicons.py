"""Public lists that give each word a number."""

import itertools
import re
from typing import ClassVar

from wordbench import Dataset, InputError, UserFiles
from wordbench.ranking.data import WordValues
from wordbench_datasets.sources import downloads
from wordbench_datasets.tables import MISSING, Numbers, open_table


class Lexicon(Dataset):
    gives = WordValues
    column: ClassVar[int] = 1

    def read(self) -> WordValues:
        """A header and rows whose number is missing are passed over. A word's first row counts."""
        table, rest = open_table(self.files()[0], 2, getattr(self, "encoding", "utf-8-sig"))
        values: dict[str, float] = {}
        numbers = Numbers(table)
        for line in itertools.chain(table.lines, rest):
            text = line.get(self.column)
            if MISSING.fullmatch(text) or not (values or re.match(r"\W?\d", text)):
                continue
            if (value := numbers.read(line, text)) is None:
                raise table.error(line, f"expected a plain number, not {text[:40]!r}.")
            values.setdefault(line.fields[0].lower(), value)
        numbers.check()
        if not values:
            raise InputError(f"{table.path}: no row holds a word and a number.")
        return WordValues(values)


class LexiconFile(UserFiles, Lexicon):
    """Your word list: a word and a number a row."""

    name = "word-values"
    looks_like = "cat 120\nfeline 3\n"


class Web1T(Lexicon):
    """Counts of the 333,213 commonest words of the Web 1T corpus."""

    name = "freq-web1t"
    sources = downloads("freq-web1t/")
    credit = "Brants and Franz (2006); list by Norvig"


class Subtlex(Lexicon):
    """SUBTLEX-US: how many films' subtitles hold each of 74,286 words."""

    name = "subtlex-us"
    sources = downloads("subtlex-us/")
    credit = "Brysbaert and New (2009)"
    column = 2


class Complexity(Lexicon):
    """15,180 words rated from 1 (simple) to 6 (complex)."""

    name = "word-complexity-lexicon"
    sources = downloads("word-complexity-lexicon/lexicon.tsv")
    credit = "Maddela and Xu (2018)"
    licence = "MIT"


class AgeOfAcquisition(Lexicon):
    """The age at which each of 51,715 words, or its lemma, is learnt."""

    name = "aoa-kuperman"
    sources = downloads("aoa-kuperman/")
    credit = "Kuperman, Stadthagen-Gonzalez and Brysbaert (2012)"
    licence = "may be non-commercial"
    column = 10


DATASETS = (LexiconFile, Web1T, Subtlex, Complexity, AgeOfAcquisition)
