"""Read plain text, JSON Lines and WikiExtractor output as one stream with documents marked."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from wordbench.corpus.alphabet import DOCUMENT_SEPARATOR
from wordbench.corpus.corpus import BLOCK
from wordbench.errors import InputError, suggest
from wordbench.files import check_decoded, reading, without_compression

Layout = Literal["auto", "text", "jsonl", "wiki"]
Documents = Literal["line", "paragraph", "file"]

END = DOCUMENT_SEPARATOR.encode()
_JSON_SUFFIXES = (".jsonl", ".ndjson")
_WIKI_START = re.compile(rb"<doc [^\n]*>\n")
_WIKI_END = re.compile(rb"</doc>(?:\n|\Z)")
_BLANK_LINES = re.compile(rb"\n\s*\n")


def as_document(text: str) -> bytes:
    """Return one whole document for the stream."""
    return text.encode(errors="replace").replace(END, b" ") + END


@dataclass(frozen=True)
class TextReader:
    layout: Layout
    documents: Documents
    field: str
    encoding: str
    label: str | None = None
    """The field of JSON Lines that holds a record's label."""

    def read(self, path: Path) -> Iterator[bytes | str]:
        """Stream a file as UTF-8, in pieces, with `END` after each document."""
        layout = self._layout_of(path)
        with reading(path, self.encoding) as file:
            if layout == "jsonl":
                yield from self._records(file, path)
            elif layout == "wiki":
                pieces = _pieces(file, path)
                yield from _ended(_WIKI_END.sub(END, _WIKI_START.sub(b"", p)) for p in pieces)
            elif self.documents == "line":
                yield from _ended(piece.replace(b"\n", END) for piece in _pieces(file, path))
            elif self.documents == "paragraph":
                yield from _ended(_paragraphs(_pieces(file, path)))
            else:
                yield from _pieces(file, path)
                yield END

    def _layout_of(self, path: Path) -> Layout:
        if self.layout != "auto":
            return self.layout
        with reading(path, self.encoding) as file:
            start = file.read(4096).lstrip()
        if "\0" in start:
            raise InputError(f"{path} is not text in {self.encoding}. For UTF-16, set encoding.")
        if re.match(r'\[\s*\{\s*"', start):
            raise InputError(f"{path} is one JSON array. Save it as JSON Lines, a record a line.")
        if re.match(r'\{\s*"', start) or without_compression(path).suffix.lower() in _JSON_SUFFIXES:
            return "jsonl"
        return "wiki" if start.startswith("<doc ") else "text"

    def _records(self, file: IO[str], path: Path) -> Iterator[bytes | str]:
        for number, line in enumerate(file, 1):
            if line.isspace():
                continue
            check_decoded(line, path, number)
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                problem = getattr(error, "msg", error)
                raise InputError(f"{path}, line {number}: not valid JSON: {problem}.") from None
            fields = record if isinstance(record, dict) else {}
            text = fields.get(self.field)
            for option, name in (("field", self.field), ("label", self.label)):
                if name is not None and name not in fields:
                    raise InputError(
                        f"{path}, line {number}: there is no field {name!r}, which the option "
                        f"{option} names. {suggest(name, fields)}"
                    )
            if self.label is not None:
                if (label := fields[self.label]) is None:
                    raise InputError(f"{path}, line {number}: the label {self.label!r} is null.")
                yield str(label).removesuffix(".0") if isinstance(label, float) else str(label)
            if isinstance(text, list) and all(isinstance(token, str) for token in text):
                text = " ".join(text)
            if not isinstance(text, str | None):
                raise InputError(f"{path}, line {number}: the field {self.field!r} is not text.")
            yield as_document(text or "")


def _pieces(file: IO[str], path: Path) -> Iterator[bytes]:
    """Stream whole lines, save that a very long line is cut."""
    line = 1
    while text := file.read(BLOCK) + file.readline(BLOCK):
        piece = check_decoded(text, path, line)
        line += piece.count(b"\n")
        yield piece.replace(END, b" ")


def _paragraphs(pieces: Iterator[bytes]) -> Iterator[bytes]:
    # Space at the end of a piece waits for the next, in which a run of blank lines may go on.
    waiting, begun = b"", False
    for piece in pieces:
        text = waiting + piece if begun else piece.lstrip()
        body = text.rstrip()
        waiting = b"\n" * min(text.count(b"\n", len(body)), 2) or text[len(body) :][:1]
        begun = begun or bool(body)
        yield _BLANK_LINES.sub(END, body)


def _ended(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Close a last document that the file left open."""
    is_open = False
    for piece in pieces:
        if last := piece.rstrip()[-1:]:
            is_open = last != END
        yield piece
    if is_open:
        yield END
