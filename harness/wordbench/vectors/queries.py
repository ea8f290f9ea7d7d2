"""Answer queries such as `king - man + woman`, in batches of bounded memory."""

import itertools
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordbench.devices import available_cores, resolve_device
from wordbench.errors import InputError
from wordbench.vectors.model import Matrix, WordVectors, fold, unit_rows
from wordbench.vectors.nearest import TorchSearch, nearest

_RESULTS_AT_ONCE = 1 << 16
_MOST_TERMS = 100
_SIGN = re.compile(r"\s+([+-])\s+")  # between spaces, so that `e-mail` is a word


class Answer(NamedTuple):
    expression: str
    neighbours: list[tuple[str, float]]
    unknown: str
    """Why there are no neighbours, if the query could not be read."""


class Searcher:
    def __init__(self, model: WordVectors) -> None:
        self._model, self._units = model, unit_rows(model.vectors)
        self._words = np.array(model.words, object)

    def answers(
        self, expressions: Iterable[str], top: int, device: str, threads: int | None
    ) -> Iterator[Answer]:
        if top < 1 or isinstance(expressions, str):
            raise InputError("queries takes a list of expressions, and a top of 1 or more.")
        on_gpu, remaining = resolve_device(device) == "cuda", iter(expressions)
        while batch := list(itertools.islice(remaining, max(_RESULTS_AT_ONCE // max(top, 16), 1))):
            asked, own_rows, problems = self._read_all(batch)
            wanted = min(top + own_rows.shape[1], len(self._units))
            if on_gpu:
                rows, cosines = self._on_gpu(asked, wanted)
            else:
                rows, cosines = nearest(self._units, asked, wanted, threads or available_cores())
            shown = (rows[:, :, None] != own_rows[:, None]).all(axis=2)
            shown &= (shown.cumsum(axis=1) <= top) & np.equal(problems, "")[:, None]
            pairs = zip(self._words[rows[shown]].tolist(), cosines[shown].tolist(), strict=True)
            sizes = shown.sum(axis=1).tolist()
            for expression, size, problem in zip(batch, sizes, problems, strict=True):
                yield Answer(expression, list(itertools.islice(pairs, size)), problem)

    @cached_property
    def _on_gpu(self) -> TorchSearch:
        return TorchSearch(self._units, "cuda")

    @cached_property
    def _folded(self) -> dict[str, int]:
        return {fold(word): row for row, word in reversed(list(enumerate(self._model.words)))}

    def _read_all(self, batch: list[str]) -> tuple[Matrix, NDArray[np.int64], list[str]]:
        """Return each query's direction, the rows of its words and then -1, and its problem."""
        sums = np.zeros((len(batch), self._model.dim), np.float32)
        rows, signs, problems = zip(*map(self._read, batch, sums), strict=True)
        own_rows = np.array([*itertools.zip_longest(*rows, fillvalue=-1)], np.int64)
        for term, factors in zip(own_rows, itertools.zip_longest(*signs, fillvalue=0), strict=True):
            sums += np.array(factors, np.float32)[:, None] * self._units[term]
        said = list(problems)
        for query in np.flatnonzero(~sums.any(axis=1)).tolist():
            if len(rows[query]) > 1:
                said[query] = f"The sum {batch[query]!r} is zero."
        return unit_rows(sums), own_rows.reshape(-1, len(batch)).T, said

    def _read(self, expression: str, built_sum: Matrix) -> tuple[list[int], list[int], str]:
        """Return the rows and signs of known terms. Add the others, if they can be built."""
        rows, signs = [], []
        pieces = ["+", *_SIGN.split(expression.strip())]
        if len(pieces) > 2 * _MOST_TERMS:
            return [], [], f"A query may have at most {_MOST_TERMS} terms."
        for mark, term in zip(pieces[::2], pieces[1::2], strict=True):
            row, sign = self._model.index.get(term), 1 if mark == "+" else -1
            row = self._folded.get(fold(term)) if row is None else row
            if row is not None:
                rows.append(row)
                signs.append(sign)
                continue
            if re.search(r"\w\+\w|\s[+-]|[+-]\s", term):
                return [], [], f"Put a space on each side of the signs in {term!r}."
            built = None if " " in term else self._model.compose([term])
            if built is None or not built.any():
                return [], [], f"The model does not know {term!r}."
            built_sum += sign * unit_rows(built)[0]
        return rows, signs, ""
