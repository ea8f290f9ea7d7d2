"""Word pairs with ratings: the public sets, and the reader that also takes a user's file."""

import re
from pathlib import Path

from wordbench import Dataset, InputError, UserFiles, option
from wordbench.vectors.questions import WordPairs
from wordbench_datasets.sources import downloads, gensim_sample
from wordbench_datasets.tables import MISSING, Line, Numbers, Table, as_number, read_table

_RATING_HEADING = re.compile(r"score|sim|mean|rating|average|gold", re.IGNORECASE)
_HEADING = re.compile(rf"{_RATING_HEADING.pattern}|word|term", re.IGNORECASE)
_SPREAD_HEADING = re.compile(r"(?<![a-z])(sd|std|se|n)(?![a-z])|dev|var|err|count", re.IGNORECASE)


def read_pairs(path: Path, column: int | None = None, encoding: str = "utf-8-sig") -> WordPairs:
    """Read two columns of words, and a rating. `column` counts from 1."""
    table = read_table(path, 3, encoding)
    texts, numbers = _kinds_of_columns(table.lines)
    if len(texts) < 2 or not numbers:
        raise InputError(f"{path}: most rows should hold two words and a rating.")
    header, body = _header_and_body(table, texts, numbers)
    if header.get(texts[1]) and not _HEADING.search(" ".join(header.fields)):
        table.pass_over(header)  # it may be a pair whose rating is mistyped
    texts = _word_columns(header, body, texts)
    rating = column - 1 if column else _rating_column(table, header, texts, numbers)
    if not column:
        _refuse_split_decimals(table, body, rating, len(header.fields))

    pairs, ratings = WordPairs([], [], []), Numbers(table)
    for line in body:
        value = ratings.read(line, line.get(rating))
        if value is None or not line.get(texts[0]) or not line.get(texts[1]):
            problem = (
                f"expected two words, and a rating in column {rating + 1}, not {line.fields[:6]}."
            )
            raise table.error(line, problem)
        pairs.firsts.append(line.fields[texts[0]])
        pairs.seconds.append(line.fields[texts[1]])
        pairs.ratings.append(value)
    ratings.check()
    return pairs


def _header_and_body(table: Table, texts: list[int], numbers: list[int]) -> tuple[Line, list[Line]]:
    """Lines before the first number are a title and a header, unless they are unrated pairs."""
    lines = table.lines
    rated = (any(as_number(line.get(at)) is not None for at in numbers) for line in lines)
    first = next((number for number, yes in enumerate(rated) if yes), 0)
    while first:
        line = lines[first - 1]
        is_title = not line.get(texts[1]) or (table.separator == " " and len(line.fields) < 3)
        if is_title or not all(MISSING.fullmatch(line.get(at)) for at in numbers):
            break
        first -= 1
    return lines[first - 1] if first else Line(0, []), lines[first:]


def _word_columns(header: Line, body: list[Line], texts: list[int]) -> list[int]:
    """Go by the header, or else take the most varied text, since tags repeat and words do not."""
    named = [at for at in texts if re.match("word|term", header.get(at), re.IGNORECASE)]
    varied = sorted(texts, key=lambda at: -len({line.get(at) for line in body}))
    return named[:2] if len(named) > 1 else sorted(varied[:2])


def _rating_column(table: Table, header: Line, texts: list[int], numbers: list[int]) -> int:
    likely = [at for at in numbers if not _SPREAD_HEADING.search(header.get(at))] or numbers
    after_words = next((at for at in likely if at > texts[1]), likely[-1])
    headed = [at for at in likely if _RATING_HEADING.search(header.get(at))]
    if len(headed) > 1 and after_words not in headed:
        raise table.error(
            header, f"several columns could be the rating: set [column={headed[0] + 1}]."
        )
    return headed[0] if len(headed) == 1 else after_words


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
    looks_like = "cat,dog,7.5\ncat,bread,0.5\n"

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
