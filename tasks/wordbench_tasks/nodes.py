"""Do a node's vectors tell its labels?"""

import numpy as np

from wordbench import Context, Graph, InputError, Metric, Scores, Task, WordVectors, option


class NodeClassification(Task):
    """One-against-rest logistic regression, told how many labels each test node has."""

    name = "node-classification"
    scores = WordVectors
    takes = Graph
    metrics = (
        Metric("micro_f1", unit="share"),
        Metric("macro_f1", unit="share"),
        Metric("coverage", None, "share", headline=False),
    )

    labelled: float = option(0.2, "Share of the nodes whose labels are given", gt=0, lt=1)
    splits: int = option(5, "Random splits to average over; the same for every model", ge=1)

    def check(self, data: Graph) -> None:
        if len(np.unique(data.labels[:, 1])) < 2:
            raise InputError("the nodes need two labels or more. Set the data option labels.")

    def evaluate(self, model: WordVectors, data: Graph, context: Context) -> Scores:
        from sklearn.linear_model import LogisticRegression
        from sklearn.metrics import f1_score

        truth = np.zeros((len(data.nodes), data.labels[:, 1].max() + 1), bool)
        truth[data.labels[:, 0], data.labels[:, 1]] = True
        rows = np.array([model.index.get(node, -1) for node in data.nodes])
        used = truth.any(axis=1) & (rows >= 0)
        coverage = used.sum() / truth.any(axis=1).sum()
        features, truth = model.vectors[rows[used]], truth[used]
        given = round(self.labelled * len(truth))
        if not 0 < given < len(truth):
            values = {"micro_f1": None, "macro_f1": None, "coverage": coverage}
            return Scores(values, reason="too few labelled nodes have vectors")
        found = []
        for split in range(self.splits):
            train, test = np.split(np.random.default_rng(split).permutation(len(truth)), [given])
            odds = np.empty(truth[test].shape)
            for label, has in enumerate(truth[train].T):
                if has.all() or not has.any():
                    odds[:, label] = np.inf if has.all() else -np.inf
                else:
                    classifier = LogisticRegression(solver="liblinear", random_state=0)
                    odds[:, label] = classifier.fit(features[train], has).decision_function(
                        features[test]
                    )
            places = np.argsort(np.argsort(-odds, axis=1), axis=1)
            guesses = places < truth[test].sum(axis=1, keepdims=True)
            found.append(
                [
                    f1_score(truth[test], guesses, average=each, zero_division=0)
                    for each in ("micro", "macro")
                ]
            )
            context.progress(split + 1, self.splits)
        micro, macro = np.mean(found, axis=0)
        return Scores({"micro_f1": micro, "macro_f1": macro, "coverage": coverage})
