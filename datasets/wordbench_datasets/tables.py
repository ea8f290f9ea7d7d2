"""Read a table as people save it: any usual separator, quotes, comments and empty rows."""

import csv
import itertools
import math
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wordbench import InputError, InputWarning
from wordbench.files import check_decoded, reading

MAX_CHARACTERS = 1 << 28
MAX_LINE = 1 << 17  # csv's own limit for a field
SEPARATORS = "\t;,| "
MISSING = re.compile(r"#?n/?a|nan|null|none|[-?.]*", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?(\d++([.,]\d*+)?|[.,]\d++)(e[+-]?\d++)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_NO_ROW = re.compile(rf'[{SEPARATORS}"]*+$|"?#(\s|#|$)|sep=.$|```\w*$')
# A lone quote may be a word, and a text may open a quotation, so only a tidy field counts.
_QUOTED_FIELD = re.compile(r'(?<![^,;\t\n])"(?![\s,;])(?:[^"\t]++|"")*+"(?![^,;\t\n])')
_BREAK = "\r"  # stands for a line break within a field; reading leaves none


class Line(NamedTuple):
    number: int
    fields: list[str]

    def get(self, column: int) -> str:
        return self.fields[column] if column < len(self.fields) else ""


class Table(NamedTuple):
    path: Path
    separator: str
    lines: list[Line]

    def error(self, line: Line, problem: str) -> InputError:
        return InputError(f"{self.path}, line {line.number}: {problem}")

    def warn(self, line: Line, problem: str) -> None:
        warnings.warn(str(self.error(line, problem)), InputWarning, stacklevel=2)

    def pass_over(self, line: Line) -> None:
        """Tell of a line before the data, since it could be a faulty row and not a title."""
        self.warn(line, "passed over as a title or header.")


class Numbers:
    """Reads one column, and sees whether its commas can be told from thousands separators."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._doubt: tuple[Line, str] | None = None
        self._has_decimal_comma = self._has_plain = False

    def read(self, line: Line, text: str) -> float | None:
        if "," not in text:
            self._has_plain = True
        elif _THOUSANDS.fullmatch(text):
            self._doubt = self._doubt or (line, text)
        else:
            self._has_decimal_comma = True
        return as_number(text)

    def check(self) -> None:
        """If every number is like 1,234, both readings differ in scale alone."""
        if self._doubt and self._has_plain and not self._has_decimal_comma:
            line, text = self._doubt
            raise self._table.error(
                line,
                f"the comma in {text} may be a decimal mark or separate thousands. "
                "Save the numbers with a decimal point, and without separators.",
            )


def read_lines(path: Path, encoding: str = "utf-8-sig") -> list[str]:
    return _as_lines(_read_text(path, encoding), path)


def read_table(path: Path, columns: int, encoding: str = "utf-8-sig") -> Table:
    table, rest = open_table(path, columns, encoding)
    table.lines.extend(rest)
    return table


def open_table(path: Path, columns: int, encoding: str) -> tuple[Table, Iterator[Line]]:
    """Return a table of the first rows, and a stream of the others.

    The separator is the first that gives about as many rows of `columns` fields as any.
    """
    whole = _read_text(path, encoding)
    if '"' in whole:
        whole = _QUOTED_FIELD.sub(lambda field: field[0].replace("\n", _BREAK), whole)
    texts = ["" if _NO_ROW.match(text) else text for text in _as_lines(whole, path)]
    filled = list(filter(None, texts))
    sample = filled[:: len(filled) // 200 + 1]
    fitting = {
        separator: sum(len(_fields(text, separator)) >= columns for text in sample)
        for separator in SEPARATORS
    }
    separator = next(each for each in fitting if fitting[each] >= 0.6 * max(fitting.values()))
    lines = _split(texts, separator)
    first = list(itertools.islice(lines, 200))
    if not first:
        raise InputError(f"{path} is empty.")
    return Table(path, separator, first), lines


def _read_text(path: Path, encoding: str) -> str:
    with reading(path, encoding) as file:
        text: str = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} is longer than the limit of {MAX_CHARACTERS:,} characters.")
    check_decoded(text, path)
    if "\0" in text:
        raise InputError(f"{path} is not text in {encoding}. For UTF-16, set encoding.")
    return text


def _as_lines(text: str, path: Path) -> list[str]:
    lines = text.split("\n")
    if len(longest := max(lines, key=len)) > MAX_LINE:
        above = lines[: lines.index(longest)]
        number = 1 + sum(1 + line.count(_BREAK) for line in above)
        raise InputError(f"{path}, line {number}: past the limit of {MAX_LINE:,} characters.")
    return lines


def _split(texts: list[str], separator: str) -> Iterator[Line]:
    number = 1
    for text in texts:
        if fields := _fields(text, separator):
            yield Line(number, fields)
        number += 1 + text.count(_BREAK)


def _fields(text: str, separator: str) -> list[str]:
    if '"' not in text or text.count('"') % 2:
        fields = text.split(separator)
    else:
        row = [text.replace(_BREAK, " ")]
        fields = next(csv.reader(row, delimiter=separator, skipinitialspace=True))
    fields = list(map(str.strip, filter(None, fields) if separator == " " else fields))
    while fields and not fields[-1]:
        fields.pop()
    return fields


def as_number(text: str) -> float | None:
    """Read a finite number with a decimal point or comma. `nan` and `inf` are words."""
    text = text.replace("\u2212", "-")
    number = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.inf
    return number if math.isfinite(number) else None
