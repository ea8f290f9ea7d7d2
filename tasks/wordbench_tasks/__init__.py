"""The built-in tasks and suites."""

from pathlib import Path

from wordbench import hookimpl
from wordbench.hooks import Register


@hookimpl
def register_tasks(register: Register) -> None:
    from wordbench.resources import Resources
    from wordbench_tasks.analogy import Analogy
    from wordbench_tasks.classification import TopicClassification
    from wordbench_tasks.coherence import Coherence
    from wordbench_tasks.distances import Distances
    from wordbench_tasks.nodes import NodeClassification
    from wordbench_tasks.perplexity import Perplexity
    from wordbench_tasks.probes import Categorization, Sentiment, Subject
    from wordbench_tasks.semeval import SemEval12
    from wordbench_tasks.similarity import RareWord, Similarity

    for task in (
        Analogy,
        Similarity,
        RareWord,
        Categorization,
        Sentiment,
        Subject,
        NodeClassification,
        Perplexity,
        Distances,
        Coherence,
        TopicClassification,
        SemEval12,
        Resources,
    ):
        register(task)


@hookimpl
def register_suites(register: Register) -> None:
    for path in sorted(Path(__file__).with_name("suites").glob("*.toml")):
        register(path)
