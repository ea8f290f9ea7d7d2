"""Ranked substitutes. A row has a sentence, its target, the target's place, then rank:word."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wordbench import Dataset, InputError, UserFiles
from wordbench.ranking.data import Rankings, Substitution
from wordbench.ranking.model import MAX_CANDIDATES
from wordbench_datasets.sources import downloads
from wordbench_datasets.tables import Line, Table, read_lines, read_table

_POSITION = re.compile(r"\d{1,9}")
_RANKED = re.compile(r"(\d{1,9})\s*:\s*(\S.*)")


def read_rankings(path: Path, encoding: str = "utf-8-sig") -> list[Any]:
    rows = list(_rows(_table(path, encoding)))
    if not rows:
        raise InputError(f"{path}: no row holds a sentence, a target, its position and rank:word.")
    return rows


def _table(path: Path, encoding: str) -> Table:
    # Sentences hold quotes and may start with #, so a file with tabs is split at those alone.
    texts = read_lines(path, encoding)
    if not any(text.count("\t") >= 3 for text in texts):
        return read_table(path, 4, encoding)
    fields = ([_unquoted(field.strip()) for field in text.rstrip().split("\t")] for text in texts)
    return Table(path, "\t", [Line(n, row) for n, row in enumerate(fields, 1) if any(row)])


def _unquoted(field: str) -> str:
    """Undo a spreadsheet's quoting. A tokenised sentence has spaces inside its own quotes."""
    quoted = re.fullmatch(r'"(?! )((?:[^"]|"")*)"', field)
    return quoted[1].replace('""', '"') if quoted else field


def _rows(table: Table) -> Iterator[Any]:
    begun = False
    for line in table.lines:
        ranked = [_RANKED.fullmatch(field) for field in line.fields[3:] if field]
        if not begun and not any(ranked) and not line.get(2).isdecimal():
            continue  # a title or a header
        begun = True
        if not ranked or not all(ranked) or not _POSITION.fullmatch(line.fields[2]):
            raise table.error(line, "expected a sentence, a target, its position, then rank:word.")
        if len(ranked) > MAX_CANDIDATES:
            raise table.error(line, f"there are more than {MAX_CANDIDATES} candidates.")
        # Files list candidates best first. Nothing that a ranker sees may keep that order.
        pairs = sorted(
            ((found[2], int(found[1])) for found in ranked if found),
            key=lambda pair: hashlib.sha256(f"{line.fields[0]}{pair[0]}".encode()).digest(),
        )
        candidates, ranks = (list(each) for each in zip(*pairs, strict=True))
        yield [*_place(table, line)[:3], candidates, ranks]


def _place(table: Table, line: Line) -> Substitution:
    sentence, target, position = line.fields[0], line.fields[1], int(line.fields[2])
    tokens = sentence.split()
    end = position + len(target.split())
    if " ".join(tokens[position:end]).lower() == target.lower():
        return Substitution(" ".join(tokens[:position]), target, " ".join(tokens[end:]), [])
    places = []
    for occurrence in range(1, sentence.lower().count(target.lower()) + 1):
        try:
            places.append(Substitution.find(sentence, target, [], occurrence))
        except InputError:
            break
    if not places:
        raise table.error(line, f"the target {target!r} is not in the sentence.")
    return min(places, key=lambda place: abs(len(place.before.split()) - position))


class RankingSet(Dataset):
    gives = Rankings

    def read(self) -> Rankings:
        return Rankings({"train": read_rankings(self.files()[0])})


class RankingsFile(UserFiles, RankingSet):
    """Your rankings: sentence, target, its position from 0, then 1:simplest, 2:next and so on."""

    name = "rankings"
    looks_like = "The cat perched there .\tperched\t2\t1:sat\t2:perched\n"

    def read(self) -> Rankings:
        return Rankings({"train": read_rankings(self.path, self.encoding)})


class SemEval(RankingSet):
    """SemEval-2012 Task 1 in the tab format: 300 trial instances to train on, and 1,710 to test."""

    name = "semeval12"
    sources = downloads("semeval2012-tab/")
    credit = "Specia, Jauhar and Mihalcea (2012); converted by Paetzold"

    def read(self) -> Rankings:
        test, trial = self.files()
        return Rankings({"train": read_rankings(trial), "test": read_rankings(test)})


class BenchLs(RankingSet):
    """BenchLS: 929 instances, some of whose sentences are SemEval's."""

    name = "benchls"
    sources = downloads("benchls/")
    credit = "Paetzold and Specia (2016)"


class NnSeval(RankingSet):
    """NNSeval: 239 instances, filtered for non-native readers."""

    name = "nnseval"
    sources = downloads("nnseval/")
    credit = "Paetzold and Specia (2016)"


DATASETS = (RankingsFile, SemEval, BenchLs, NnSeval)
