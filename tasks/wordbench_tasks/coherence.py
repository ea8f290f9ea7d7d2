"""Do a topic's top words occur together?"""

import numpy as np
from numpy.typing import NDArray

from wordbench import Context, Corpus, Metric, Scores, Task, TopicModel, option


class Coherence(Task):
    """Mean NPMI of each topic's top words over the training documents, and their diversity.

    Diversity is the share of distinct words among every topic's top 25.
    """

    name = "coherence"
    scores = TopicModel
    takes = Corpus
    version = 2
    metrics = (Metric("npmi"), Metric("diversity", unit="share"))

    top: int = option(10, "How many of each topic's words are paired", ge=2, le=100)

    def evaluate(self, model: TopicModel, data: Corpus, context: Context) -> Scores:
        from scipy import sparse

        lists = model.top_words(max(self.top, 25))
        leading = [word for topic in lists for word in topic[:25]]
        diversity = len(set(leading)) / len(leading)
        if len(model.words) < 2 or not data.document_count:
            reason = "it takes two words and a document"
            return Scores({"npmi": None, "diversity": diversity}, reason=reason)

        index: dict[str, int] = {}
        columns = np.array(
            [[index.setdefault(w, len(index)) for w in t[: self.top]] for t in lists]
        )
        left, right = (columns[:, side].ravel() for side in np.triu_indices(columns.shape[1], 1))
        alone, together = np.zeros(len(index)), np.zeros(len(left))
        for bags in model.bags(data, index):
            cells = np.ones(len(bags.words), bool), (bags.words, bags.documents)
            holds = sparse.csr_array(cells, (len(index), len(bags.starts) - 1))
            alone += holds.sum(axis=1)
            together += holds[left].multiply(holds[right]).sum(axis=1)
        scale = data.document_count
        values = npmi(together / scale, alone[left] / scale, alone[right] / scale)
        return Scores({"npmi": values.mean(), "diversity": diversity})


def npmi(
    both: NDArray[np.float64], left: NDArray[np.float64], right: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Words that never meet score -1, and words that are in every document score 1."""
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.log(both / (left * right)) / -np.log(both)
    return np.select([both == 0, both == 1], [-1, 1], values)
