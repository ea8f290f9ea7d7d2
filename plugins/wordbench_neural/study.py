"""The trainers `torch-skipgram` and `torch-cbow`, for studying what a loss converges to."""

from importlib import import_module
from pathlib import Path
from typing import ClassVar, Literal, Self

from wordbench import Context, Corpus, InputError, Trainer, option
from wordbench.errors import require
from wordbench.vectors.conditional import ConditionalVectors, Examples, Loss


class Study(Trainer):
    takes = Corpus
    makes = ConditionalVectors
    uses_device = True
    whole_window: ClassVar[bool]

    loss: Loss = option("l2", "l1, l2 or cross-entropy, of the sigmoid of a score")
    gradient: Literal["sampled", "full"] = option(
        "sampled", "Whether the negatives are drawn, or are all of the other words"
    )
    negative: int = option(5, "Negatives that are drawn for each example", ge=0, le=1000)
    amplify: float = option(1, "Weight of the negative terms", gt=0, le=1e4)
    noise_power: float = option(0, "Negatives follow count to this power", ge=-4, le=4)
    optimiser: Literal["sgd", "sparse-adam"] = option("sgd", "sgd or sparse-adam")
    rate: float = option(0.025, "First learning rate; it falls in a line to 0", gt=0)
    batch: int = option(500, "Examples whose losses are summed for a step", ge=1)
    epochs: int = option(5, "Passes over the examples", ge=1)
    dim: int = option(100, "Length of a vector", ge=1, le=65_536)
    window: int = option(3, "Largest distance from a word to its context", ge=1, le=20)
    tokens: int = option(75_000, "Only this many first words are read", ge=2, le=5_000_000)
    min_count: int = option(5, "Words that are rarer among those are left out", ge=1)

    @classmethod
    def example(cls, folder: Path) -> Self:
        return cls(dim=8, epochs=1)

    @property
    def read_as(self) -> tuple[int, int, int, bool]:
        return self.tokens, self.min_count, self.window, self.whole_window

    def check(self, data: Corpus) -> None:
        require("torch", extra="neural")
        data.require_order()
        data.vocabulary(self.min_count, max_words=1)
        if not len(Examples.of(data, *self.read_as).targets):
            raise InputError(
                f"no two words that reach min_count ({self.min_count}) in the first "
                f"{self.tokens} share a line."
            )

    def warm_up(self, data: Corpus, context: Context) -> None:
        import_module("scipy.special")
        from wordbench_neural.study_training import warm_up

        warm_up(context)

    def fit(self, data: Corpus, context: Context) -> ConditionalVectors:
        from wordbench_neural.study_training import train

        return train(self, Examples.of(data, *self.read_as), context)


class TorchSkipgram(Study):
    """Skip-gram in torch, under a choice of losses, gradients and optimisers."""

    name = "torch-skipgram"
    whole_window = False


class TorchCbow(Study):
    """CBOW in torch, under a choice of losses, gradients and optimisers."""

    name = "torch-cbow"
    whole_window = True
