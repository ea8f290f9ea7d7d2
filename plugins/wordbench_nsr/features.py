"""Features of candidates, each computed once for a set of substitutions and kept in the cache.

A feature is named by a string that a saved model keeps: its function, then any arguments, with
colons between. It gives a row for each candidate. `share:` in front of a language model's feature
adds a column to it.
"""

import functools
import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordbench import Input
from wordbench.errors import require
from wordbench.files import build_once, plugins_cache
from wordbench.fingerprint import fingerprint
from wordbench.ranking.data import Substitution
from wordbench.vectors.model import unit_rows

_WORTH_KEEPING = 50  # substitutions
_OTHER_MODELS = {"roberta": "FacebookAI/roberta-base", "gpt2": "openai-community/gpt2"}
BERT_WIDTH = 4 * 768

_LEXICAL = {
    "frequency": ["freq-web1t"],
    "simple_ratio": ["simplewiki", "enwiki-16m"],
    "ngram": ["simplewiki"],
    "word2vec": ["simplewiki"],
    "lexicon": ["word-complexity-lexicon"],
    "age": ["aoa-kuperman"],
    "subtitles": ["subtlex-us"],
    **{name: [] for name in ("wordfreq", "length", "syllables", "words", "is_target")},
}
"""Each function of `lexical.py`, with the catalogue data that it reads."""
_DERIVED = ("cosine", "rivals", "share")
"""Features that this file makes from others."""


def require_libraries() -> None:
    for library in ("torch", "transformers", "Stemmer", "wordfreq"):
        require(library, extra="neural")


def inputs_of(names: Iterable[str]) -> dict[str, Input]:
    return {data: Input(data) for name in names for data in _LEXICAL.get(name.split(":")[0], ())}


def table(names: Iterable[str], items: Sequence[Substitution], device: str) -> NDArray[np.float32]:
    """Put features side by side."""
    rows = sum(len(item.candidates) for item in items)
    columns = [feature(name, items, device) for name in names]
    return np.column_stack([np.empty((rows, 0)), *columns]).astype(np.float32)


def feature(name: str, items: Sequence[Substitution], device: str) -> NDArray[Any]:
    require_libraries()
    if len(items) < _WORTH_KEEPING:
        return _compute(name, items, device)
    kind = name.split(":")[0]
    described = json.dumps([name, items, _code(kind), "" if kind in _LEXICAL else device])
    folder = plugins_cache() / "nsr" / hashlib.sha256(described.encode()).hexdigest()[:32]
    build_once(folder, lambda draft: np.save(draft / "rows.npy", _compute(name, items, device)))
    return np.asarray(np.load(folder / "rows.npy"))


@functools.cache
def _code(kind: str) -> str:
    if kind in _LEXICAL:
        return fingerprint("wordbench_nsr.lexical").digest
    return fingerprint(__name__ if kind in _DERIVED else "wordbench.ranking.transformer").digest


def _compute(name: str, items: Sequence[Substitution], device: str) -> NDArray[Any]:
    kind, *arguments = name.split(":")
    if kind in _LEXICAL:
        from wordbench_nsr import lexical

        return np.array(getattr(lexical, kind)(items, *arguments), np.float32)
    if kind == "cosine":
        return np.asarray(
            weighted_cosines(cosine_terms(items, device), np.ones(BERT_WIDTH, np.float32))
        )
    if kind == "rivals":
        return _likeness_to_rivals(feature("vectors", items, device), items)
    if kind == "share":
        logs = feature(":".join(arguments), items, device)
        # GPT-2's second score is of the words that follow, which also judge the fit.
        fits = logs.sum(axis=1) if arguments == ["gpt2"] else logs[:, 0]
        return np.column_stack([logs, _shares(fits, items)])
    from wordbench.ranking import transformer

    if kind == "vectors":
        return transformer.embeddings(transformer.BERT, items, device)
    model = {"bert": transformer.BERT, **_OTHER_MODELS}[kind]
    return transformer.log_probabilities(
        model, items, device, with_original=arguments == ["paired"]
    )


def _by_list(rows: NDArray[Any], items: Sequence[Substitution]) -> list[NDArray[Any]]:
    """Split the candidates' rows, and drop any that follow them."""
    return np.split(rows, np.cumsum([len(item.candidates) for item in items]))[:-1]


def _shares(logs: NDArray[Any], items: Sequence[Substitution]) -> NDArray[Any]:
    """Each candidate's share of its list's probability, which tells the best fits apart."""
    return np.concatenate(
        [np.exp(each - np.logaddexp.reduce(each)) for each in _by_list(logs, items)]
    )


def _likeness_to_rivals(vectors: NDArray[Any], items: Sequence[Substitution]) -> NDArray[Any]:
    """The mean cosine with the list's other candidates: high for the meaning that they share."""
    lists = (unit_rows(each.astype(np.float32)) for each in _by_list(vectors, items))
    return np.concatenate([(each @ each.sum(axis=0) - 1) / max(len(each) - 1, 1) for each in lists])


def cosine_terms(items: Sequence[Substitution], device: str) -> list[Any]:
    """Return what `weighted_cosines` sums: products and squares of BERT's vectors."""
    vectors = feature("vectors", items, device).astype(np.float32)
    candidates, targets = vectors[: -len(items)], vectors[-len(items) :]
    owners = np.repeat(np.arange(len(items)), [len(item.candidates) for item in items])
    products = targets[owners]
    products *= candidates
    return [
        products,
        np.square(candidates, out=candidates),
        np.square(targets, out=targets),
        owners,
    ]


def weighted_cosines(terms: Sequence[Any], weights: Any) -> Any:
    """cos(w * candidate, w * target) for each candidate, in numpy or in torch."""
    products, candidates, targets, owners = terms
    squares = weights * weights
    return products @ squares / ((candidates @ squares) * (targets @ squares)[owners]) ** 0.5
