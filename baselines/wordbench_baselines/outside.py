"""Models that were trained elsewhere, so that they can stand in the same table."""

from pathlib import Path
from string import ascii_lowercase
from typing import Self

import numpy as np

from wordbench import Context, Corpus, Trainer, WordVectors, option
from wordbench.errors import require
from wordbench.model_files import load_model
from wordbench.ranking.data import Substitution

_WORDS_AT_ONCE = 2000


class Pretrained(Trainer):
    """A file of word vectors. Its time and memory are those of loading."""

    name = "pretrained"
    takes = None
    makes = WordVectors

    path: Path = option(..., "word2vec, GloVe, fastText or wordbench vectors")

    @classmethod
    def example(cls, folder: Path) -> Self:
        (folder / "vectors.txt").write_text("cat 1 0\ndog 1 1\nbread 0 1\n")
        return cls(path=folder / "vectors.txt")

    def fit(self, data: None, context: Context) -> WordVectors:
        return load_model(self.path, WordVectors)


class TransformerVectors(Trainer):
    """Each word of a corpus, read alone by a transformers encoder: the mean of its last layers."""

    name = "transformer-vectors"
    takes = Corpus
    makes = WordVectors
    uses_device = True

    model: str = option("google-bert/bert-base-uncased", "A masked language model's name")
    min_count: int = option(5, "Rarer words are left out", ge=1)
    max_words: int = option(100_000, "At most this many of the commonest words are kept", ge=1)

    @classmethod
    def example(cls, folder: Path) -> Self:
        """A tiny untrained BERT that reads letters."""
        require("transformers", extra="neural")
        import transformers

        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
        pieces += [prefix + letter for prefix in ("", "##") for letter in ascii_lowercase]
        (folder / "vocab.txt").write_text("\n".join(pieces))
        sizes = {"hidden_size": 12, "intermediate_size": 12, "num_hidden_layers": 4}
        config = transformers.BertConfig(vocab_size=len(pieces), **sizes)
        transformers.BertForMaskedLM(config).save_pretrained(folder)
        return cls(model=str(folder))

    def check(self, data: Corpus) -> None:
        require("transformers", extra="neural")
        data.vocabulary(self.min_count, max_words=1)

    def warm_up(self, data: Corpus, context: Context) -> None:
        from wordbench.ranking import transformer

        transformer.load(self.model, context.device)

    def fit(self, data: Corpus, context: Context) -> WordVectors:
        from wordbench.ranking import transformer

        words, blocks = data.vocabulary(self.min_count, self.max_words).words, []
        for start in range(0, len(words), _WORDS_AT_ONCE):
            alone = [
                Substitution("", word, "", []) for word in words[start : start + _WORDS_AT_ONCE]
            ]
            layers = transformer.embeddings(self.model, alone, context.device)
            blocks.append(layers.reshape(len(alone), 4, -1).mean(axis=1, dtype=np.float32))
            context.progress(start, len(words))
        return WordVectors(words, np.concatenate(blocks))
