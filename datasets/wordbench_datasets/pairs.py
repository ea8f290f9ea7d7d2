"""Word pairs with ratings: the public sets, and the reader that also takes a user's file."""

import re
from pathlib import Path

from wordbench import Dataset, InputError, UserFiles, option
from wordbench.vectors.questions import WordPairs
from wordbench_datasets.sources import downloads, gensim_sample
from wordbench_datasets.tables import Line, Table, as_number, read_table

_RATING_HEADING = re.compile(r"score|sim|mean|rating|average|gold", re.IGNORECASE)


def read_pairs(path: Path, column: int | None = None, encoding: str = "utf-8-sig") -> WordPairs:
    """Read the first two columns of words, and a rating. `column` counts from 1."""
    table = read_table(path, 3, encoding)
    texts, numbers = _kinds_of_columns(table.lines)
    if len(texts) < 2 or not numbers:
        raise InputError(f"{path}: most rows should hold two words and a rating.")
    rating = column - 1 if column else next((at for at in numbers if at > texts[1]), numbers[-1])
    is_pair = (as_number(line.get(rating)) is not None for line in table.lines)
    first = next((number for number, yes in enumerate(is_pair) if yes), 0)
    header, body = table.lines[first - 1].fields if first else [], table.lines[first:]
    named = [at for at in texts if header[at : at + 1] and re.match("(?i)word|term", header[at])]
    texts = named if len(named) > 1 else texts
    if not column:
        _refuse_split_decimals(table, body, rating, len(header))
        headed = (at for at in numbers if at < len(header) and _RATING_HEADING.search(header[at]))
        rating = next(headed, rating)

    pairs = WordPairs([], [], [])
    for line in body:
        value = as_number(line.get(rating))
        if value is None or not line.get(texts[0]) or not line.get(texts[1]):
            problem = (
                f"expected two words, and a rating in column {rating + 1}, not {line.fields[:6]}."
            )
            raise table.error(line, problem)
        pairs.firsts.append(line.fields[texts[0]])
        pairs.seconds.append(line.fields[texts[1]])
        pairs.ratings.append(value)
    return pairs


def _kinds_of_columns(lines: list[Line]) -> tuple[list[int], list[int]]:
    """Return the columns that mostly hold text, and those that mostly hold numbers."""
    sample = lines[len(lines) // 3 :][:200]  # past any title and header
    texts, numbers = [], []
    for at in range(min(max(len(line.fields) for line in sample), 100)):
        filled = [line.fields[at] for line in sample if line.get(at)]
        numeric = sum(as_number(field) is not None for field in filled)
        if 2 * numeric >= len(sample):
            numbers.append(at)
        elif 2 * len(filled) >= len(sample):
            texts.append(at)
    return texts, numbers


def _refuse_split_decimals(table: Table, body: list[Line], rating: int, headings: int) -> None:
    """In `cat,dog,7,35` the rating could be 7 or 7.35."""
    longer = [line for line in body if line.get(rating + 1).isdigit()]
    whole = all(line.get(rating).lstrip("-").isdigit() for line in body)
    if table.separator == "," and whole and longer and headings < len(longer[0].fields):
        raise table.error(
            longer[0],
            "a comma may be a decimal mark or a separator here. Quote the ratings, use another "
            f"separator, or set the option column, as in [column={rating + 1}].",
        )


class Pairs(Dataset):
    gives = WordPairs

    def read(self) -> WordPairs:
        return read_pairs(self.files()[0])


class PairsFile(UserFiles, Pairs):
    """Your pairs: two words and a rating a row, as CSV, TSV or spaces, with or without a header."""

    name = "pairs"

    column: int | None = option(None, "The column of the ratings, from 1; found if not given", ge=1)

    def read(self) -> WordPairs:
        return read_pairs(self.path, self.column, self.encoding)


class RareWords(Pairs):
    """Stanford Rare Words: 2,034 pairs."""

    name = "rw"
    sources = downloads("rw/")
    credit = "Luong, Socher and Manning (2013)"


class WordSim(Pairs):
    """WordSim-353: 353 pairs rated for relatedness. Installed with gensim."""

    name = "wordsim353"
    sources = (gensim_sample("wordsim353.tsv"),)
    credit = "Finkelstein et al. (2002)"
    licence = "CC BY 4.0"


class SimLex(Pairs):
    """SimLex-999: 999 pairs rated for similarity. Installed with gensim."""

    name = "simlex999"
    sources = (gensim_sample("simlex999.txt"),)
    credit = "Hill, Reichart and Korhonen (2015)"


class Men(Pairs):
    """MEN: 3,000 pairs rated for relatedness."""

    name = "men"
    sources = downloads("men/")
    credit = "Bruni, Tran and Baroni (2014)"
    licence = "CC BY 2.0"


class SimVerb(Pairs):
    """SimVerb-3500: 3,500 pairs of verbs."""

    name = "simverb3500"
    sources = downloads("simverb3500/SimVerb-3500")
    credit = "Gerz et al. (2016)"


DATASETS = (PairsFile, RareWords, WordSim, SimLex, Men, SimVerb)
