"""Do a document's features tell its label?"""

import itertools

import numpy as np
from numpy.typing import NDArray

from wordbench import Context, Corpus, DocumentEncoder, InputError, Metric, Scores, Task, option


class TopicClassification(Task):
    """Logistic regression from documents' topics to their labels, as on 20news."""

    name = "topic-classification"
    version = 2
    scores = DocumentEncoder
    takes = Corpus
    needs_test_split = True
    metrics = (Metric("accuracy", unit="share"), Metric("macro_f1", unit="share"))

    documents: int = option(50_000, "At most this many documents of each split are used", ge=2)

    def check(self, data: Corpus) -> None:
        if "test" not in data.splits or not data.split("test").document_count:
            raise InputError("it needs a test split. Set the data option held_out.")
        if not (data.has_labels and data.split("test").has_labels):
            raise InputError("each document needs a label. Set the data option label.")
        if len(set(data.labels())) < 2:
            raise InputError("the training documents need two labels or more.")

    def evaluate(self, model: DocumentEncoder, data: Corpus, context: Context) -> Scores:
        from sklearn.linear_model import LogisticRegression
        from sklearn.metrics import f1_score
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        classifier = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
        classifier.fit(*self._examples(model, data, context))
        features, labels = self._examples(model, data.split("test"), context)
        guesses = classifier.predict(features)
        macro_f1 = f1_score(labels, guesses, average="macro")
        right = guesses == labels
        return Scores({"accuracy": right.mean(), "macro_f1": macro_f1}, items={"accuracy": right})

    def _examples(
        self, model: DocumentEncoder, corpus: Corpus, context: Context
    ) -> tuple[NDArray[np.float32], NDArray[np.str_]]:
        # Drawn from all over, and alike for every model: a corpus may be sorted by label.
        chosen = np.random.default_rng(0).permutation(corpus.document_count) < self.documents
        features = np.concatenate([*model.encode_corpus(corpus, context.threads, chosen)])
        return features, np.array([*itertools.compress(corpus.labels(), chosen)])
