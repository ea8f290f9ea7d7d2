"""Does a ranker order substitutes by simplicity as people do?"""

import numpy as np

from wordbench import Context, Metric, Ranker, Scores, Task, option
from wordbench.items import item_error, of_sums
from wordbench.ranking.data import Rankings
from wordbench.ranking.metrics import kappa, metrics, pearson, ranks_by, tallies


class SemEval12(Task):
    """Lexical substitution ranking, on a set's test split or on all of a set without one.

    Overlap is the share of its sentences that the ranker was trained on. A margin is half of the
    95% interval over the instances.
    """

    name = "semeval12"
    scores = Ranker
    takes = Rankings
    metrics = (
        Metric("p_at_1", unit="share"),
        Metric("pearson", per_item=of_sums(pearson)),
        Metric("kappa", per_item=of_sums(kappa)),
        Metric("overlap", None, "share"),
        Metric("p_at_1_margin", None, "share", headline=False),
        Metric("pearson_margin", None, headline=False),
    )

    data: str = option("semeval12", "semeval12, benchls, nnseval or a file")

    def evaluate(self, model: Ranker, data: Rankings, context: Context) -> Scores:
        split = "test" if "test" in data.splits else "train"
        substitutions, gold = data.substitutions(split), data.ranks(split)
        sizes = [len(each) for each in gold]
        scores = np.asarray(model.score(substitutions, context.device), float)
        if scores.shape != (sum(sizes),) or not np.isfinite(scores).all():
            raise ValueError(f"the ranker should give {sum(sizes)} finite scores, one a candidate")
        items = tallies(ranks_by(scores, sizes, context.seed), gold)
        seen = set(model.seen)
        overlap = np.mean([each.sentence_digest in seen for each in substitutions])
        values = metrics(items) | {"overlap": float(overlap)}
        for metric in self.metrics[:2]:
            error = item_error(metric, items[metric.name], values[metric.name])
            values[f"{metric.name}_margin"] = error and 1.96 * error
        reason = "the gold ranks do not tell any candidates apart"
        return Scores(values, items=items, reason=reason)
