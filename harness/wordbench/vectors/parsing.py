"""The kernel that parses rows of text vectors."""

import numpy as np
from numpy.typing import NDArray

from wordbench.kernels import inline, kernel

Bytes = NDArray[np.uint8]

_NEWLINE, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _E = b"\n +-.0e"
_TENS = 10.0 ** np.arange(309)
_LARGEST = float(np.finfo(np.float32).max) * (1 + 2.0**-25)  # above this, it rounds to infinity


@inline
def _is_space(byte: int) -> bool:
    return byte == _SPACE or 9 <= byte <= 13


@inline
def _number(data: Bytes, at: int) -> tuple[float, int]:
    """Return the number at `at`, or NaN if the field is not one, and where it stopped."""
    negative = data[at] == _MINUS
    at += negative or data[at] == _PLUS
    digits = mantissa = exponent = 0
    in_fraction = False
    while True:
        digit = np.int64(data[np.uint64(at)]) - _ZERO
        if 0 <= digit <= 9:
            digits += 1
            if mantissa < 10**17:
                mantissa = mantissa * 10 + digit  # type: ignore[assignment]
                exponent -= in_fraction
            else:
                exponent += not in_fraction
        elif digit == _POINT - _ZERO and not in_fraction:
            in_fraction = True
        else:
            break
        at += 1
    if digits and data[at] | 0x20 == _E:
        sign = -1 if data[at + 1] == _MINUS else 1
        at += 1 + (data[at + 1] == _MINUS or data[at + 1] == _PLUS)
        digits = power = 0
        while _ZERO <= data[at] <= _ZERO + 9:
            power = min(power * 10 + data[at] - _ZERO, 1 << 40)
            digits, at = digits + 1, at + 1
        exponent += sign * power
    if not digits or not _is_space(data[at]):
        return np.nan, at
    scale = _TENS[min(abs(exponent), 308)]
    value = mantissa / scale if exponent < 0 else mantissa * scale
    return -value if negative else value, at


@inline
def _numbers(data: Bytes, at: int, row: NDArray[np.float32]) -> int:
    """Fill `row` with the rest of a line. Returns where the line ends, or -1 if it does not fit."""
    for column in range(len(row) + 1):
        while _is_space(data[at]) and data[at] != _NEWLINE:
            at += 1
        if column < len(row):
            value, at = _number(data, at)
            if not abs(value) < _LARGEST:
                return -1
            row[column] = value
    return at if data[at] == _NEWLINE else -1


@kernel
def parse_rows(
    data: Bytes, at: int, vectors: NDArray[np.float32], words: NDArray[np.int64]
) -> tuple[int, int]:
    """Parse rows of one word and its numbers from `data`, which ends with a newline.

    `words` gets each word's start and end. Stops at the end, or at the start of the first line
    that is anything else, and returns the number of rows and that place.
    """
    rows = 0
    while at < len(data) and rows < len(vectors):
        end = at
        while not _is_space(data[end]):
            end += 1
        line_end = _numbers(data, end, vectors[rows])
        if end == at or line_end < 0:
            break
        words[rows, 0], words[rows, 1] = at, end
        rows, at = rows + 1, line_end + 1
    return rows, at
