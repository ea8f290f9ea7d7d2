"""Read word2vec text and binary, GloVe text and fastText models, told apart by content."""

import codecs
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from wordbench.errors import InputError, InputWarning
from wordbench.files import reading
from wordbench.vectors import facebook
from wordbench.vectors.model import Matrix, WordVectors

MAX_DIM = MAX_WORD_BYTES = 65_536
_BLOCK = _LONGEST_LINE = 1 << 22
_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*\n")
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_IMPOSTORS = {
    rb"\s*<(!doctype|html|\?xml|head)": "a web page",
    rb"\x80[\x02-\x05]": "a pickle, which is never opened. From gensim, use save_word2vec_format",
    rb"PK\x03\x04": "a zip archive",
    rb"version https://git-lfs": "a Git LFS pointer",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text. Save it as UTF-8",
    rb"(?s)..\0\0.\0\0\0": "of an unknown binary format, such as fastText's from before 2017",
}

Rows = Iterator[tuple[list[bytes], Matrix]]


def read_vectors(path: Path) -> WordVectors:
    with reading(path) as file:
        start = file.read(_BLOCK).removeprefix(codecs.BOM_UTF8)
        for pattern, what in _IMPOSTORS.items():
            if re.match(pattern, start, re.IGNORECASE):
                raise InputError(f"{path} is not a file of word vectors: it is {what}.")
        if start.startswith(facebook.MARK):
            model = facebook.FacebookFile(start, file, path)
            return model.model(_decoded(model.words(), path))
        header = _HEADER.match(start)
        count, dim = (int(header[1]), int(header[2])) if header else (None, 0)
        if header and not 1 <= dim <= MAX_DIM:
            raise InputError(
                f"{path}: the header gives {dim} dimensions, outside 1 to {MAX_DIM:,}."
            )
        body = start[header.end() :] if header else start
        if header and _is_binary(body, dim):
            rows = _binary_rows(body, file, int(header[1]), dim, path)
        else:
            first_line = 1 + (header[0].count(b"\n") if header else 0)
            rows = _text_rows(body, file, _text_dim(body, dim, path), path, first_line)
        words, vectors = _gather(rows)
    if count not in (None, len(words)):
        raise InputError(
            f"{path}: the header promises {count:,} rows, and there are {len(words):,}."
        )
    if not words:
        raise InputError(f"{path} holds no vectors.")
    if len(longest := max(words, key=len)) > MAX_WORD_BYTES:
        raise _too_long(longest, str(path))
    if spaced := [word for word in words if b" " in word and _trailing_numbers(word)]:
        example = spaced[0].decode(errors="replace")
        _warn(
            f"{path}: {len(spaced):,} rows have more than {vectors.shape[1]} numbers, "
            f"and keep the first in the word, as in {example!r}."
        )
    return _distinct(_decoded(words, path), vectors, path)


def _gather(rows: Rows) -> tuple[list[bytes], Matrix]:
    """Grow with the rows that really come, since a header may claim any number."""
    words: list[bytes] = []
    values, dim = bytearray(), 1
    for more_words, block in rows:
        words += more_words
        values += block.tobytes()
        dim = block.shape[1]
    return words, np.frombuffer(values, np.float32).reshape(-1, dim)


def _trailing_numbers(line: bytes) -> int:
    fields = line.split()[1:]
    for count, field in enumerate(reversed(fields)):
        try:
            float(field)
        except ValueError:
            return count
    return len(fields)


def _is_binary(body: bytes, dim: int) -> bool:
    lines = body[: 1 << 16].splitlines()[:3]
    if lines and all(_trailing_numbers(line) >= dim for line in lines if line.strip()):
        return False
    if re.match(rb"[^ \n]+ ", body) and not re.search(rb"\d", body[: 1 << 16]):
        return True
    # Raw floats soon hold a control byte or break UTF-8, as a text file with a bad row does not.
    floats = body.partition(b" ")[2][: max(4 * dim, 256)]
    return bool(_NOT_TEXT.search(floats)) or "\ufffd" in floats.decode(errors="replace")[:-1]


def _text_dim(body: bytes, promised: int, path: Path) -> int:
    """Check the header's dimension against the first rows, or take theirs."""
    lines = [line for line in body.split(b"\n", 50)[:50] if line.strip()]
    if lines and b"\r" in lines[0].strip():
        raise InputError(f"{path}: its lines end in CR alone. Save it with LF or CRLF.")
    if lines and len(word := lines[0].split(None, 1)[0]) > MAX_WORD_BYTES:
        raise _too_long(word, str(path))
    sizes = Counter(_trailing_numbers(line) for line in lines)
    usual = max(sizes, key=lambda size: (sizes[size], size == promised, size > 0, -size), default=0)
    if promised and len(sizes) == 1 and usual not in (0, promised):
        raise InputError(f"{path}: the header promises {promised} numbers a row, not {usual}.")
    if not promised and not usual:
        raise InputError(f"{path} is not a file of word vectors: no row is a word and numbers.")
    if not promised and usual > MAX_DIM:
        raise InputError(f"{path}: a row has more than the limit of {MAX_DIM:,} numbers.")
    return promised or usual


def _text_rows(data: bytes, file: IO[bytes], dim: int, path: Path, line: int) -> Rows:
    from wordbench.vectors.parsing import parse_rows

    while data := data + file.readline(_LONGEST_LINE):
        data = data if data.endswith(b"\n") else data + b"\n"
        most = min(data.count(b"\n"), len(data) // (2 * dim) + 1)
        vectors, spans = np.empty((most, dim), np.float32), np.empty((most, 2), np.int64)
        at = 0
        while at < len(data):
            rows, at = parse_rows(np.frombuffer(data, np.uint8), at, vectors, spans)
            yield [data[start:end] for start, end in spans[:rows].tolist()], vectors[:rows]
            line += rows
            if at < len(data):
                end = data.index(b"\n", at)
                if unusual := data[at:end].strip():
                    yield _unusual_row(unusual, dim, f"{path}, line {line}")
                at, line = end + 1, line + 1
        data = file.read(_BLOCK)


def _unusual_row(text: bytes, dim: int, place: str) -> tuple[list[bytes], Matrix]:
    """Read a word that holds spaces, or say what is wrong with the row."""
    word, *fields = text.rsplit(None, dim)
    if len(word) > MAX_WORD_BYTES:
        raise _too_long(word, place)
    if len(fields) < dim:
        raise InputError(f"{place}: {len(fields)} numbers follow the word, not {dim}.")
    for field in fields:
        try:
            if abs(float(field)) <= float(np.finfo(np.float32).max):
                continue
        except ValueError:
            pass
        shown = field[:40].decode(errors="replace")
        raise InputError(f"{place}: {shown!r} is not a finite 32-bit number.")
    return [word], np.array([[float(field) for field in fields]], np.float32)


def _binary_rows(data: bytes, file: IO[bytes], count: int, dim: int, path: Path) -> Rows:
    entry = re.compile(rb"\n*+([^ ]{0,%d}+) (.{%d})" % (MAX_WORD_BYTES, 4 * dim), re.DOTALL)
    total = 0
    while True:
        words, values, at = [], [], 0
        while found := entry.match(data, at):
            words.append(found[1])
            values.append(found[2])
            at = found.end()
        vectors = np.frombuffer(b"".join(values), "<f4").reshape(-1, dim)
        if not (finite := np.isfinite(vectors).all(axis=1)).all():
            row = total + int(finite.argmin()) + 1
            raise InputError(f"{path}, entry {row}: a value is not finite.")
        total += len(words)
        yield words, vectors
        data, more = data[at:].lstrip(b"\n"), file.read(_BLOCK)
        if len(word := data.partition(b" ")[0]) > MAX_WORD_BYTES:
            raise _too_long(word, f"{path}, entry {total + 1}")
        if not more:
            break  # a cut entry is not counted, so the header will disagree
        data += more
    if total == count and data.strip():
        raise InputError(
            f"{path}: {len(data):,} bytes follow the {count:,} rows of {dim} 32-bit numbers "
            "that the header promises."
        )


def _decoded(words: list[bytes], path: Path) -> list[str]:
    try:
        return [word.decode() for word in words]
    except UnicodeDecodeError:
        # word2vec.c cuts long words anywhere. Escapes keep such words apart.
        texts = [word.decode(errors="backslashreplace") for word in words]
    broken = sum(text.encode() != word for text, word in zip(texts, words, strict=True))
    _warn(f"{path}: {broken:,} words are not valid UTF-8, and keep those bytes as \\x escapes.")
    return texts


def _distinct(words: list[str], vectors: Matrix, path: Path) -> WordVectors:
    if len(set(words)) == len(words):
        return WordVectors(words, vectors)
    first: dict[str, int] = {}
    repeats = [word for row, word in enumerate(words) if first.setdefault(word, row) != row]
    _warn(
        f"{path}: {len(repeats):,} rows repeat a word, such as {repeats[0]!r}. The first is kept."
    )
    return WordVectors(list(first), vectors[list(first.values())])


def _too_long(word: bytes, place: str) -> InputError:
    start = word[:20].decode(errors="replace")
    return InputError(
        f"{place}: the word {start!r}... is past the limit of {MAX_WORD_BYTES:,} bytes."
    )


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)
