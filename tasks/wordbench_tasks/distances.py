"""Does training reach what the theory of its loss predicts?"""

from wordbench import Context, Corpus, Metric, Scores, Task
from wordbench.vectors.conditional import ConditionalVectors, Examples


class Distances(Task):
    """Mean absolute distance of a model's outputs, on its training examples, from two ideals.

    One is the empirical p(word | context). The other is the optimum of the model's own loss.
    """

    name = "distances"
    scores = ConditionalVectors
    takes = Corpus
    metrics = (Metric("from_empirical", "lower"), Metric("from_optimum", "lower"))

    def evaluate(self, model: ConditionalVectors, data: Corpus, context: Context) -> Scores:
        examples = Examples.of(data, *model.read_as)
        if examples.words != model.words:
            nothing = dict.fromkeys(metric.name for metric in self.metrics)
            return Scores(nothing, reason="this is not the text that the model was trained on")
        return Scores(model.distances(examples), basis=repr(tuple(model.read_as)))
