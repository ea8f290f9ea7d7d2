"""Answer queries such as `king - man + woman`, in batches of bounded memory."""

import itertools
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wordbench.devices import available_cores, resolve_device
from wordbench.errors import InputError
from wordbench.vectors.model import Matrix, WordVectors, unit_rows
from wordbench.vectors.nearest import TorchSearch, nearest

_RESULTS_AT_ONCE = 1 << 16


class Answer(NamedTuple):
    expression: str
    neighbours: list[tuple[str, float]]
    unknown: str
    """Why there are no neighbours, if the query could not be read."""


class Searcher:
    def __init__(self, model: WordVectors) -> None:
        self._model, self._units = model, unit_rows(model.vectors)

    def answers(
        self, expressions: Iterable[str], top: int, device: str, threads: int | None
    ) -> Iterator[Answer]:
        if top < 1 or isinstance(expressions, str):
            raise InputError("queries takes a list of expressions, and a top of 1 or more.")
        on_gpu, remaining = resolve_device(device) == "cuda", iter(expressions)
        while batch := list(itertools.islice(remaining, _RESULTS_AT_ONCE // max(top, 16) + 1)):
            sums, own_rows, problems = zip(*map(self._read, batch), strict=True)
            wanted = min(top + max(map(len, own_rows)), len(self._units))
            asked = unit_rows(np.array(sums))
            if on_gpu:
                rows, cosines = self._on_gpu(asked, wanted)
            else:
                rows, cosines = nearest(self._units, asked, wanted, threads or available_cores())
            for i, found in enumerate(zip(rows.tolist(), cosines.tolist(), strict=True)):
                pairs = zip(*found, strict=True) if not problems[i] else ()
                named = [
                    (self._model.words[row], value)
                    for row, value in pairs
                    if row not in own_rows[i]
                ]
                yield Answer(batch[i], named[:top], problems[i])

    @cached_property
    def _on_gpu(self) -> TorchSearch:
        return TorchSearch(self._units, "cuda")

    @cached_property
    def _folded(self) -> dict[str, int]:
        return {word.upper(): row for row, word in reversed(list(enumerate(self._model.words)))}

    def _read(self, expression: str) -> tuple[Matrix, list[int], str]:
        """Sum the terms' unit vectors. A sign stands between spaces, so `e-mail` is a word."""
        total, rows = np.zeros(self._model.dim, np.float32), []
        pieces = ["+", *re.split(r"\s+([+-])\s+", expression.strip())]
        for sign, term in zip(pieces[::2], pieces[1::2], strict=True):
            row = self._model.index.get(term)
            row = self._folded.get(term.upper()) if row is None else row
            if row is not None:
                vector = self._units[row]
                rows.append(row)
            elif (
                (built := self._model.compose([term])) is not None
                and built.any()
                and " " not in term
            ):
                vector = unit_rows(built)[0]
            else:
                return total, [], f"The model does not know {term!r}."
            total += vector if sign == "+" else -vector
        return total, rows, ""
