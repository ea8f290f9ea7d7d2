"""Data sets of text: the options that they share, a user's files, and token lists."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, Self

from wordbench.contracts import Dataset, UserFiles, option
from wordbench.corpus.alphabet import DOCUMENT_SEPARATOR, Tokens
from wordbench.corpus.corpus import WORD_SEPARATOR, Corpus
from wordbench.corpus.layouts import Documents, Layout, TextReader
from wordbench.errors import InputError

Text = Iterable[bytes]
"""UTF-8 in pieces, as `TextReader.read` and `as_document` give it."""

DEFAULT_HELD_OUT = 0.1


class TextDataset(Dataset):
    """Text that is tokenised into a `Corpus`. Override `texts` for a layout of your own."""

    gives = Corpus

    tokens: Tokens = option(
        "words",
        "words: letters and digits of any script; ascii: runs of a-z; spaces: already tokenised",
    )
    case: Literal["lower", "keep"] = option("lower", "Whether to lower the case")
    held_out: float = option(
        0, "Share of the documents kept for testing; 0.1 when a task needs some", ge=0, lt=1
    )
    max_vocabulary: int = option(
        20_000_000, "A text with more distinct words is refused", ge=1, le=1 << 30
    )

    def texts(self) -> Iterator[tuple[str, str, Text]]:
        """Yield (split, name for messages, text). A split may come in several texts."""
        reader = TextReader("auto", "line", "text", "utf-8-sig")
        return (("train", str(file), reader.read(file)) for file in self.files())

    def with_test_split(self) -> Self:
        return self.model_copy(update={"held_out": self.held_out or DEFAULT_HELD_OUT})

    def warm_up(self) -> None:
        with TemporaryDirectory() as folder:
            self._write(Path(folder), [("train", "", [b"warm\x1e" * 20])], held_out=0)

    def prepare(self, folder: Path) -> None:
        self._write(folder, self.texts(), self.held_out)

    def _write(self, folder: Path, texts: Iterable[tuple[str, str, Text]], held_out: float) -> None:
        from wordbench.corpus.tokenizer import Tokenizer, TokenTooLong
        from wordbench.corpus.writer import CorpusWriter

        tokenizer = Tokenizer(self.tokens, self.max_vocabulary)
        writer = CorpusWriter(folder, held_out)
        for split, source, text in texts:
            try:
                writer.add(split, tokenizer.encode(text))
            except TokenTooLong as error:
                raise InputError(f"{source}: {error}.") from None
        source = getattr(self, "shown_as", "") or str(getattr(self, "path", self.name))
        writer.finish(*tokenizer.normalised(self.case == "lower"), source)


class TextFiles(UserFiles, TextDataset):
    """Your text: a file or a folder of plain text, JSON Lines or WikiExtractor output."""

    name = "text"

    format: Layout = option("auto", "The layout of the files; auto tells it from how each starts")
    field: str = option("text", "The field that holds the text in JSON Lines")
    documents: Documents | None = option(
        None, "What a document is in plain text; by default a line, or each file of a folder"
    )

    def texts(self) -> Iterator[tuple[str, str, Text]]:
        documents = self.documents or ("file" if self.path.is_dir() else "line")
        reader = TextReader(self.format, documents, self.field, self.encoding)
        return (("train", str(file), reader.read(file)) for file in self.files())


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
