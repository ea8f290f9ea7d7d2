"""How well does a model predict text that it has not seen?"""

import hashlib
import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordbench import Context, Corpus, InputWarning, Metric, Scores, Task, TopicModel, option
from wordbench.corpus.corpus import LINE_END
from wordbench.items import of_sums
from wordbench.language import LanguageModel, Predictor, symbol_blocks

Items = dict[str, NDArray[Any]]
"""For each metric, a row for each document or line: its log-likelihood and its scored tokens."""
_OF_ITEMS = of_sums(lambda likelihood, tokens: np.exp(-likelihood / tokens))


class Perplexity(Task):
    """Perplexity on held-out text.

    A language model predicts each word and each end of a line from what comes before. For a topic
    model, half of a document's tokens predict the other half.

    Tokens outside the model's vocabulary are left out, so only equal vocabularies are compared.
    """

    name = "perplexity"
    scores = Predictor
    takes = Corpus
    needs_test_split = True
    version = 2
    metrics = (
        Metric("perplexity", "lower", per_item=_OF_ITEMS),
        Metric("sigmoid_perplexity", "lower", per_item=_OF_ITEMS),
        Metric("coverage", None, "share", headline=False),
    )

    documents: int = option(
        20_000,
        "At most this many held-out documents are scored, or lines for a language model",
        ge=1,
    )

    def check(self, data: Corpus) -> None:
        if "test" not in data.splits:
            message = "perplexity scores all of this data, so it should be new to the model."
            warnings.warn(message, InputWarning, stacklevel=1)

    def evaluate(self, model: TopicModel | LanguageModel, data: Corpus, context: Context) -> Scores:
        test = data.split("test") if "test" in data.splits else data
        if isinstance(model, LanguageModel):
            items, coverage = self._continue_lines(model, test, context)
            basis, problem = "lines", "the held-out text has no word that the model knows"
        else:
            items, coverage = self._complete_documents(model, test, context)
            basis, problem = "", "no held-out document has two words that the model knows"
        scored = coverage > 0 and items["perplexity"][:, 1].any()
        values = {
            name: math.exp(-each[:, 0].sum() / each[:, 1].sum()) if scored else None
            for name, each in items.items()
        }
        return Scores(
            values | {"coverage": coverage},
            items=items,
            reason="" if scored else problem,
            basis=basis + hashlib.sha256(repr(sorted(model.words)).encode()).hexdigest()[:12],
        )

    def _continue_lines(
        self, model: LanguageModel, test: Corpus, context: Context
    ) -> tuple[Items, float]:
        test.require_order()
        blocks, ends = [np.empty(0, np.int64)], 0
        for block in symbol_blocks(test, len(model.words), model.numbers(test.words())):
            blocks.append(block)
            if (ends := ends + int(np.count_nonzero(block == model.line_end))) >= self.documents:
                break
        symbols = np.concatenate(blocks)
        is_end = symbols == model.line_end
        lines = np.cumsum(is_end) - is_end
        symbols, lines, is_end = (each[lines < self.documents] for each in (symbols, lines, is_end))
        known = symbols != model.unknown
        predicted = model.predict(symbols, context.device)
        items: Items = {
            name: np.column_stack([np.bincount(lines, logs * known), np.bincount(lines, known)])
            for name, logs in zip(("perplexity", "sigmoid_perplexity"), predicted, strict=True)
            if logs is not None
        }
        return items, float(known[~is_end].mean()) if len(symbols) else 0

    def _complete_documents(
        self, model: TopicModel, test: Corpus, context: Context
    ) -> tuple[Items, float]:
        random = np.random.default_rng(0)  # the same halves for every model and seed
        scored, known = np.empty((0, 2)), 0
        for bags in model.bags(test):
            known += len(bags.words)
            if room := self.documents - len(scored):
                starts = bags.starts[: room + 1]
                bags = bags._replace(words=bags.words[: starts[-1]], starts=starts)
                shuffled = np.argsort(bags.documents + random.random(len(bags.words)))
                hidden = np.empty(len(bags.words), bool)
                hidden[shuffled] = (np.arange(len(hidden)) - starts[bags.documents]) % 2
                likelihoods = model.complete(bags, hidden, context.threads)
                scored = np.vstack([scored, np.column_stack([likelihoods, np.diff(starts) // 2])])
                context.progress(len(scored), min(self.documents, test.document_count))
        tokens = sum(int(np.count_nonzero(ids < LINE_END)) for ids in model.phrased(test)[0])
        return {"perplexity": scored}, known / max(tokens, 1)
