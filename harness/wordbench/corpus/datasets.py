"""Data sets of text: the options that they share, a user's files, and token lists."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import model_validator

from wordbench.contracts import Dataset, UserFiles, option
from wordbench.corpus.alphabet import DOCUMENT_SEPARATOR, Tokens
from wordbench.corpus.corpus import WORD_SEPARATOR, Corpus
from wordbench.corpus.layouts import END, Documents, Layout, TextReader
from wordbench.errors import InputError

if TYPE_CHECKING:
    from wordbench.corpus.writer import CorpusWriter

Text = Iterable[bytes | str]
"""UTF-8 in pieces, as `TextReader.read` and `as_document` give it. A string among the pieces is
the label of the document that follows."""

DEFAULT_HELD_OUT = 0.1


class CorpusDataset(Dataset):
    """Any source of a `Corpus`."""

    gives = Corpus
    has_test_split: ClassVar[bool] = False

    held_out: float = option(
        0, "Share of the documents kept for testing; 0.1 when a task needs some", ge=0, lt=1
    )
    max_documents: int | None = option(None, "Read only this many documents of each split", ge=1)

    @model_validator(mode="after")
    def _one_test_split(self) -> Self:
        if self.held_out and self.has_test_split:
            raise ValueError("it has a test split of its own, so held_out must be 0.")
        return self

    def with_test_split(self) -> Self:
        share = 0 if self.has_test_split else self.held_out or DEFAULT_HELD_OUT
        return self.model_copy(update={"held_out": share}) if share else self

    def writer(self, folder: Path) -> "CorpusWriter":
        from wordbench.corpus.writer import CorpusWriter

        return CorpusWriter(folder, self.held_out, self.max_documents)

    def warm_up(self) -> None:
        with TemporaryDirectory() as folder:
            TextDataset().write(Path(folder), [("train", "", [b"warm\x1e"])])


class TextDataset(CorpusDataset):
    """Text that is tokenised into a `Corpus`. Override `texts` for a layout of your own."""

    tokens: Tokens = option(
        "words",
        "words: letters and digits of any script; ascii: runs of a-z; spaces: already tokenised",
    )
    case: Literal["lower", "keep"] = option("lower", "Whether to lower the case")
    phrases: bool = option(False, "Join pairs of words that keep together, as in alan_turing")
    phrase_threshold: float = option(100, "How much likelier than chance such a pair must be", gt=0)
    max_vocabulary: int = option(
        20_000_000, "A text with more distinct words is refused", ge=1, le=1 << 30
    )

    def texts(self) -> Iterator[tuple[str, str, Text]]:
        """Yield (split, name for messages, text). A split may come in several texts."""
        reader = TextReader("auto", "line", "text", "utf-8-sig")
        return (("train", str(file), reader.read(file)) for file in self.files())

    def prepare(self, folder: Path) -> None:
        if not self.phrases:
            return self.write(folder, self.texts())
        from wordbench.corpus.phrases import join_phrases

        with TemporaryDirectory(dir=folder) as single_words:
            self.write(Path(single_words), self.texts())
            return join_phrases(Corpus.open(Path(single_words)), self.phrase_threshold, folder)

    def write(self, folder: Path, texts: Iterable[tuple[str, str, Text]]) -> None:
        from wordbench.corpus.tokenizer import BadText, Tokenizer

        def without_labels(split: str, text: Text) -> Iterator[bytes]:
            for piece in text:
                if isinstance(piece, str):
                    writer.label(split, piece)
                else:
                    yield piece

        tokenizer, writer = Tokenizer(self.tokens, self.max_vocabulary), self.writer(folder)
        for split, source, text in texts:
            try:
                writer.add(split, tokenizer.encode(without_labels(split, text)))
            except BadText as error:
                raise InputError(f"{source}: {error}.") from None
        words, word_of = tokenizer.normalised(self.case == "lower")
        writer.finish(
            words,
            word_of,
            {"tokens": self.tokens, "case": self.case}
            | ({"phrases": "joined"} if self.phrases else {}),
        )


class TextFiles(UserFiles, TextDataset):
    """Your text: a file or a folder of plain text, JSON Lines or WikiExtractor output."""

    name = "text"
    looks_like = "A document is a line.\nHere is another.\n"

    format: Layout = option("auto", "The layout of the files; auto tells it from how each starts")
    field: str = option("text", "The field that holds the text in JSON Lines")
    label: str | None = option(
        None, "The field that holds a record's label, or `folder` for the name of a file's folder"
    )
    documents: Documents | None = option(
        None, "What a document is in plain text; by default a line, or each file of a folder"
    )

    def texts(self) -> Iterator[tuple[str, str, Text]]:
        documents = self.documents or ("file" if self.path.is_dir() else "line")
        by_folder = self.label == "folder" and self.path.is_dir()
        reader = TextReader(
            self.format, documents, self.field, self.encoding, None if by_folder else self.label
        )
        for file in self.files():
            text = reader.read(file)
            yield "train", str(file), _labelled(text, file) if by_folder else text

    def document_names(self) -> Iterator[str]:
        """Name each training document of a folder: `a.txt`, or `a.jsonl:2` if a file has more."""
        from wordbench.corpus.writer import is_held_out

        number = itertools.count()
        for _, file, text in self.texts():
            name = Path(file).relative_to(self.path).as_posix()
            count = sum(piece.count(END) for piece in text if isinstance(piece, bytes))
            for within in range(1, count + 1):
                if not is_held_out(next(number), self.held_out):
                    yield name if count == 1 else f"{name}:{within}"


def _labelled(text: Text, file: Path) -> Text:
    """Give every document of a file the name of its folder."""
    label = Path(os.path.abspath(file)).parent.name  # noqa: PTH100, as resolve would follow links
    for piece in text:
        if isinstance(piece, bytes):
            yield from [label] * piece.count(END)
            yield piece


class TokenLists(UserFiles, TextDataset):
    """Documents that Python code gave as lists of tokens, which are taken exactly as they are."""

    name = "tokens"
    shown_as = "token lists"

    tokens: Tokens = "given"
    case: Literal["lower", "keep"] = "keep"

    @classmethod
    def spool(cls, documents: Iterable[Sequence[str]], path: Path) -> Self:
        """Write the documents down, so that a generator serves every epoch and every trainer."""
        with path.open("w", encoding="utf-8", newline="") as file:
            for number, document in enumerate(documents, 1):
                try:
                    if isinstance(document, str | Mapping):
                        raise TypeError(f"it is a {type(document).__name__}")
                    tokens = list(document)
                    text = WORD_SEPARATOR.join(tokens)
                    if DOCUMENT_SEPARATOR in text or text.count(WORD_SEPARATOR) >= max(
                        len(tokens), 1
                    ):
                        raise ValueError("a token holds the control character U+001E or U+001F")
                    file.write(text + DOCUMENT_SEPARATOR)
                except (TypeError, ValueError) as error:
                    raise InputError(
                        f"Document {number} is not a list of words: {error}."
                    ) from None
        return cls(path=path)

    def texts(self) -> Iterator[tuple[str, str, Text]]:
        with self.path.open(encoding="utf-8", newline="") as file:
            yield "train", self.shown_as, iter(lambda: file.read(1 << 18).encode(), b"")
