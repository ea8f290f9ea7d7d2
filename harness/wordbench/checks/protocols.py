"""What tasks rely on in each built-in kind of model."""

import numpy as np

from wordbench.checks import samples
from wordbench.checks.bench import Bench, blaming, require
from wordbench.corpus.encoder import DocumentEncoder
from wordbench.language import LanguageModel
from wordbench.models import Model
from wordbench.ranking.data import Rankings
from wordbench.ranking.model import Ranker
from wordbench.topics.model import TopicModel
from wordbench.vectors.model import WordVectors


def check_protocol(bench: Bench, model: Model) -> None:
    require(
        model.kind != Model.kind,
        f'Name the kind of model for tables: set kind = "..." in {type(model).__name__}.',
    )
    with blaming("Using the model", "Implement each method that its base class leaves open."):
        if isinstance(model, WordVectors | DocumentEncoder | LanguageModel):
            _vocabulary(model.words)
        if isinstance(model, TopicModel):
            _topics(model)
        if isinstance(model, DocumentEncoder):
            _encoder(model)
        if isinstance(model, LanguageModel):
            _language(model)
        if isinstance(model, Ranker):
            _ranker(model, bench.data(Rankings))


def _vocabulary(words: list[str]) -> None:
    require(
        len(words) and all(isinstance(word, str) for word in words),
        "`words` should hold strings, such as `data.vocabulary().words`, and not ids.",
    )
    require(len(set(words)) == len(words), "`words` holds a word twice. Give each word one row.")


def _topics(model: TopicModel) -> None:
    chances = model.probabilities(np.arange(len(model.words), dtype=np.int32))
    require(
        chances.shape == (len(model.words), model.topics)
        and chances.min() >= 0
        and np.allclose(chances.sum(axis=0), 1, atol=1e-3),
        "`probabilities` should give a row for each word, and each topic's column should sum to 1.",
    )


def _encoder(model: DocumentEncoder) -> None:
    rows = model.infer([samples.WORDS[:5], [], ["unheard"]])
    require(
        rows.ndim == 2 and len(rows) == 3 and np.isfinite(rows).all(),
        "`encode` should give a finite row for every document, even an empty one.",
    )


def _language(model: LanguageModel) -> None:
    last = [model.predict(np.array([0, each])).log_chances[1] for each in range(model.line_end + 1)]
    require(
        abs((total := np.exp(last).sum()) - 1) < 1e-2,
        f"The next symbol's chances sum to {total:.3g}. Normalise them over the words, `unknown` "
        "and `line_end`.",
    )


def _ranker(model: Ranker, data: Rankings) -> None:
    items = data.substitutions("test")
    scores = np.asarray(model.score(items, "cpu"), float)
    require(
        scores.shape == (sum(len(item.candidates) for item in items),)
        and np.isfinite(scores).all(),
        "`score` should give one flat array, with a finite number for each candidate in turn.",
    )
