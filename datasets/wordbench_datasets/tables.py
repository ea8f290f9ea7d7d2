"""Read a small table as people save it: any usual separator, quotes, comments and empty rows."""

import csv
import math
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wordbench import InputError, InputWarning
from wordbench.files import check_decoded, reading

MAX_CHARACTERS = 1 << 28
SEPARATORS = "\t;,| "
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)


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

    def pass_over(self, line: Line) -> None:
        """Tell of a line before the data, since it could be a faulty row and not a title."""
        message = f"{self.path}, line {line.number}: passed over as a title."
        warnings.warn(message, InputWarning, stacklevel=2)


def read_lines(path: Path, encoding: str = "utf-8-sig") -> list[str]:
    with reading(path, encoding) as file:
        text: str = file.read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} is longer than the limit of {MAX_CHARACTERS:,} characters.")
    check_decoded(text, path)
    if "\0" in text:
        raise InputError(f"{path} is not text in {encoding}. For UTF-16, set encoding.")
    return text.split("\n")


def read_table(path: Path, columns: int, encoding: str = "utf-8-sig") -> Table:
    """Split by the first separator that gives about as many rows of `columns` fields as any."""
    numbered = [
        (number, text)
        for number, text in enumerate(read_lines(path, encoding), 1)
        if text.strip(SEPARATORS + '"') and not re.match(r'"?#(\s|#|$)|sep=.$', text)
    ]
    sample = numbered[:: len(numbered) // 200 + 1]
    fitting = {
        separator: sum(len(line.fields) >= columns for line in _split(sample, separator, path))
        for separator in SEPARATORS
    }
    separator = next(each for each in fitting if fitting[each] >= 0.6 * max(fitting.values()))
    if not numbered:
        raise InputError(f"{path} is empty.")
    return Table(path, separator, list(_split(numbered, separator, path)))


def _split(numbered: list[tuple[int, str]], separator: str, path: Path) -> Iterator[Line]:
    for number, text in numbered:
        if '"' in text and text.count('"') % 2 == 0:
            try:
                fields = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
            except csv.Error as error:
                raise InputError(f"{path}, line {number}: {error}") from None
        else:
            fields = text.split(separator)
        fields = [field.strip() for field in fields if field or separator != " "]
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            yield Line(number, fields)


def as_number(text: str) -> float | None:
    """Read a finite number with a decimal point or comma. `nan` and `inf` are words."""
    text = text.replace("\u2212", "-")
    number = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.inf
    return number if math.isfinite(number) else None
