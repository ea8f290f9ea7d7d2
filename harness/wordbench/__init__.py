"""Train text models and compare them on quality, time and memory.

Names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wordbench.api import evaluate as evaluate
    from wordbench.api import load as load
    from wordbench.api import open_data as open_data
    from wordbench.api import report as report
    from wordbench.api import run as run
    from wordbench.api import train as train
    from wordbench.contracts import Context as Context
    from wordbench.contracts import Data as Data
    from wordbench.contracts import Dataset as Dataset
    from wordbench.contracts import Input as Input
    from wordbench.contracts import Metric as Metric
    from wordbench.contracts import Scores as Scores
    from wordbench.contracts import Task as Task
    from wordbench.contracts import Trainer as Trainer
    from wordbench.contracts import UserFiles as UserFiles
    from wordbench.contracts import option as option
    from wordbench.corpus.corpus import Corpus as Corpus
    from wordbench.corpus.datasets import TextDataset as TextDataset
    from wordbench.corpus.encoder import DocumentEncoder as DocumentEncoder
    from wordbench.downloads import Download as Download
    from wordbench.errors import DivergenceError as DivergenceError
    from wordbench.errors import InputError as InputError
    from wordbench.errors import InputWarning as InputWarning
    from wordbench.errors import TrainingError as TrainingError
    from wordbench.executors.contract import Executor as Executor
    from wordbench.executors.contract import Host as Host
    from wordbench.gate.api import compare as compare
    from wordbench.gate.api import compare_interleaved as compare_interleaved
    from wordbench.gate.api import history as history
    from wordbench.graphs import Graph as Graph
    from wordbench.graphs import NodeVectors as NodeVectors
    from wordbench.hooks import API_VERSION as API_VERSION
    from wordbench.hooks import hookimpl as hookimpl
    from wordbench.language import LanguageModel as LanguageModel
    from wordbench.models import Model as Model
    from wordbench.ranking.data import Rankings as Rankings
    from wordbench.ranking.model import Ranker as Ranker
    from wordbench.reports.page.images import save_charts as save_charts
    from wordbench.results import ReportFormat as ReportFormat
    from wordbench.results import Results as Results
    from wordbench.topics.model import DenseTopics as DenseTopics
    from wordbench.topics.model import TopicModel as TopicModel
    from wordbench.vectors.model import WordVectors as WordVectors
    from wordbench.vectors.questions import Analogies as Analogies
    from wordbench.vectors.questions import Labelled as Labelled
    from wordbench.vectors.questions import WordPairs as WordPairs

_HOMES = {
    "api": "evaluate load open_data report run train",
    "contracts": "Context Data Dataset Input Metric Scores Task Trainer UserFiles option",
    "corpus.corpus": "Corpus",
    "corpus.datasets": "TextDataset",
    "corpus.encoder": "DocumentEncoder",
    "downloads": "Download",
    "errors": "DivergenceError InputError InputWarning TrainingError",
    "executors.contract": "Executor Host",
    "gate.api": "compare compare_interleaved history",
    "graphs": "Graph NodeVectors",
    "hooks": "API_VERSION hookimpl",
    "language": "LanguageModel",
    "models": "Model",
    "ranking.data": "Rankings",
    "ranking.model": "Ranker",
    "reports.page.images": "save_charts",
    "results": "ReportFormat Results",
    "topics.model": "DenseTopics TopicModel",
    "vectors.model": "WordVectors",
    "vectors.questions": "Analogies Labelled WordPairs",
}
EXPORTS = {name: f"wordbench.{home}" for home, names in _HOMES.items() for name in names.split()}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in EXPORTS:
            raise AttributeError(f"module 'wordbench' has no attribute {name!r}")
        return getattr(import_module(EXPORTS[name]), name)

    def __dir__() -> list[str]:
        return sorted(EXPORTS)
