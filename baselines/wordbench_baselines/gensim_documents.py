"""gensim's paragraph vectors."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from wordbench import Context, Corpus, DocumentEncoder, InputError
from wordbench.corpus.bags import Bags
from wordbench.vectors.model import Matrix
from wordbench.vectors.options import Doc2VecTrainer
from wordbench_baselines.gensim_vectors import Gensim, epoch_progress
from wordbench_baselines.plain_text import original_words, write_text


class GensimDoc2Vec(Doc2VecTrainer, Gensim):
    """gensim's doc2vec, with gensim's own inference."""

    name = "gensim-doc2vec"

    def check(self, data: Corpus) -> None:
        super().check(data)
        if self.hs:
            raise InputError("this baseline trains with negatives only.")

    def warm_up(self, data: Corpus, context: Context) -> None:
        import_module("gensim.models")
        write_text(data, context, documents=True)

    def fit(self, data: Corpus, context: Context) -> "GensimDocuments":
        from gensim.models import Doc2Vec

        arguments = self.arguments(context) | {"dm": int(self.context)}
        model = Doc2Vec(callbacks=[epoch_progress(context, self.epochs)], **arguments)
        self.check_result(model)
        del arguments["corpus_file"]
        words, counts = original_words(model.wv.index_to_key), model.wv.expandos["count"]
        return GensimDocuments(
            words, data.tokenised, arguments, counts, model.wv.vectors, model.syn1neg
        )


@dataclass(eq=False, repr=False)
class GensimDocuments(DocumentEncoder):
    arguments: dict[str, Any]
    counts: Any
    inputs: Matrix
    outputs: Matrix

    @cached_property
    def _model(self) -> Any:
        """Rebuild gensim's object from the arrays, since its own files are pickles."""
        from gensim.models import Doc2Vec

        model = Doc2Vec(**self.arguments)
        model.build_vocab_from_freq(dict(zip(self.words, self.counts.tolist(), strict=True)))
        rows = [self.index[word] for word in model.wv.index_to_key]
        model.wv.vectors, model.syn1neg = self.inputs[rows], self.outputs[rows]
        return model

    def encode(self, bags: Bags, threads: int = 1) -> Matrix:
        rows = [self._model.infer_vector([self.words[i] for i in each]) for each in bags.each()]
        return np.array(rows, np.float32).reshape(-1, self.inputs.shape[1])
