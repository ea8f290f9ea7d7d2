"""The four trainers. They differ only in where things are kept, and in how they start."""

from typing import ClassVar

from wordbench import Context, Corpus, option
from wordbench.topics.options import TopicTrainer
from wordbench_topics.model import CountedTopics


class CollapsedGibbs(TopicTrainer):
    on_disk: ClassVar[bool] = False
    sparse: ClassVar[bool] = False

    subset: float = option(
        0, "Start from topics learnt on this share of the documents; 0 starts at random", ge=0, le=1
    )
    subset_iterations: int = option(50, "Sweeps over the subset", ge=1)
    subset_tokens: int = option(4_000_000, "The subset is cut to about this many tokens", ge=1)

    def warm_up(self, data: Corpus, context: Context) -> None:
        from wordbench_topics.training import warm_up

        warm_up(self)

    def fit(self, data: Corpus, context: Context) -> CountedTopics:
        from wordbench_topics.training import train

        return train(self, data, context)


class GibbsLda(CollapsedGibbs):
    """LDA in memory, with dense word-topic counts."""

    name = "gibbslda"


class SparseLda(CollapsedGibbs):
    """LDA in memory, with sparse word-topic counts."""

    name = "sparselda"
    sparse = True


class DiskLda(CollapsedGibbs):
    """LDA with tokens and their topics on disk, and dense word-topic counts."""

    name = "disklda"
    on_disk = True


class SdLda(CollapsedGibbs):
    """LDA on disk with sparse counts, started from a subset so that they stay sparse."""

    name = "sdlda"
    on_disk = sparse = True

    subset: float = option(
        0.1,
        "Start from topics learnt on this share of the documents; 0 starts at random",
        ge=0,
        le=1,
    )
