"""Write word vectors in the formats that other tools read."""

import re
from pathlib import Path

from wordbench.errors import InputError, suggest
from wordbench.files import replacing, without_compression
from wordbench.models import Model
from wordbench.vectors.model import WordVectors
from wordbench.vectors.reading import MAX_WORD_BYTES

FORMATS = ("word2vec-binary", "word2vec-text", "glove", "wordbench")
_BY_SUFFIX = {
    ".bin": "word2vec-binary",
    ".vec": "word2vec-text",
    ".txt": "word2vec-text",
    ".glove": "glove",
}
_UNWRITABLE = re.compile(r"[ \t\n\r\v\f\ud800-\udfff]")


def choose_format(path: Path, format: str | None) -> str:
    if format is None:
        return _BY_SUFFIX.get(without_compression(path).suffix.lower(), "wordbench")
    if format not in FORMATS:
        raise InputError(f"There is no vector format {format!r}. {suggest(format, FORMATS)}")
    return format


def _is_unfit(word: str) -> bool:
    return bool(_UNWRITABLE.search(word)) or not 0 < len(word.encode()) <= MAX_WORD_BYTES


def write_vectors(model: WordVectors, path: Path, format: str | None) -> None:
    from xopen import xopen

    format = choose_format(path, format)
    if format == "wordbench":
        return Model.save(model, path)
    if (unfit := next(filter(_is_unfit, model.words), None)) is not None:
        raise InputError(
            f"The format {format} cannot hold the word {unfit[:80]!r}. "
            "Save as .wb, which holds any."
        )
    numbers = b" %.9g" * model.dim  # nine digits bring every float32 back exactly
    with replacing(path) as draft, xopen(draft, "wb", threads=0) as file:
        if format != "glove":
            file.write(b"%d %d\n" % model.vectors.shape)
        for word, vector in zip(model.words, model.vectors, strict=True):
            if format == "word2vec-binary":
                file.write(b"%s %s\n" % (word.encode(), vector.astype("<f4", copy=False).tobytes()))
            else:
                file.write(b"%s%s\n" % (word.encode(), numbers % tuple(vector.tolist())))
    return None
