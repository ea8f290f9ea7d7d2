"""How well does a model predict text that it has not seen?"""

import hashlib
import math
import warnings

import numpy as np

from wordbench import Context, Corpus, InputWarning, Metric, Scores, Task, TopicModel, option
from wordbench.corpus.bags import corpus_bags


class Perplexity(Task):
    """Held-out document completion: half of a document's tokens predict the other half.

    Tokens outside the model's vocabulary are left out, so only equal vocabularies are compared.
    """

    name = "perplexity"
    scores = TopicModel
    takes = Corpus
    needs_test_split = True
    metrics = (Metric("perplexity", "lower"), Metric("coverage", None, "share", headline=False))

    documents: int = option(20_000, "At most this many held-out documents are scored", ge=1)

    def check(self, data: Corpus) -> None:
        if "test" not in data.splits:
            message = "perplexity scores all of this data, so it should be new to the model."
            warnings.warn(message, InputWarning, stacklevel=1)

    def evaluate(self, model: TopicModel, data: Corpus, context: Context) -> Scores:
        test = data.split("test") if "test" in data.splits else data
        random = np.random.default_rng(0)  # the same halves for every model and seed
        scored, known = np.empty((0, 2)), 0
        for bags in corpus_bags(test, model.index):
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
        likelihood, tokens = scored.sum(axis=0)
        return Scores(
            {
                "perplexity": math.exp(-likelihood / tokens) if tokens else None,
                "coverage": known / max(test.token_count, 1),
            },
            items={"perplexity": scored},
            reason="" if tokens else "no held-out document has two words that the model knows",
            basis=hashlib.sha256(repr(sorted(model.words)).encode()).hexdigest()[:12],
        )
