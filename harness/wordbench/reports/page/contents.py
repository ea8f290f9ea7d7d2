"""What the report holds, apart from how it looks."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import itemgetter

from wordbench.engine.store import Store
from wordbench.errors import InputError
from wordbench.gate.timeline import History, timeline
from wordbench.models import read_model
from wordbench.reports.comparison import Table, tables, variant_of
from wordbench.reports.page.charts import TableCharts, history_charts
from wordbench.reports.page.vega import PALETTE, Chart
from wordbench.reports.selection import grouped
from wordbench.results import Results, Row, had_no_model
from wordbench.topics.model import TopicModel

_MOST_TOPIC_MODELS = 12
_MOST_TOPICS = 200


@dataclass(frozen=True)
class Section:
    table: Table
    colours: list[str]
    """Of each variant, as in the charts."""
    charts: dict[str, list[Chart]]
    """By metric."""
    curves: list[Chart]


def sections(results: Results, metrics: Sequence[str], baseline: str | None) -> list[Section]:
    by_variant = grouped(results.rows, variant_of)
    found = []
    for table in tables(results, metrics, baseline):
        charts = TableCharts(table, results, by_variant)
        colours = [PALETTE[charts.colours[group] % len(PALETTE)] for group in charts.groups]
        found.append(Section(table, colours, charts.by_metric(), list(charts.curves())))
    return found


def past(results: Results, metrics: Sequence[str]) -> tuple[History, dict[str, list[Chart]]]:
    commits = {each.get("commit") for each in results.runs or results.rows}
    history = timeline([results], metrics) if len(commits) > 1 else History([], [])
    return history, history_charts(history)


def topic_words(results: Results) -> dict[str, tuple[int, list[list[str]]]]:
    """Return how many topics the first models have, and the words of their first topics."""
    if results.store is None:
        return {}
    store, found = Store.open(results.store), {}
    trained = (
        row
        for row in results.rows
        if row["model"] == TopicModel.kind and row["task"] == "resources" and row["metric"]
    )
    for row, *_ in list(grouped(trained, variant_of).values())[:_MOST_TOPIC_MODELS]:
        with suppress(InputError, FileNotFoundError):  # it was pruned, or its plugin is not here
            model = read_model(store.model_file(row["key"]), TopicModel)
            assert isinstance(model, TopicModel)
            title = f"{row['variant']} on {row['data']}, seed {row['seed']}"
            found[title] = model.topics, model.top_words()[:_MOST_TOPICS]
    return found


def failures(results: Results) -> list[list[Row]]:
    """Group the failed steps by what failed and why. Tasks without a model are left out."""
    failed = (row for row in results.rows if row["status"] == "failed" and not had_no_model(row))
    return list(grouped(failed, itemgetter("variant", "data", "task_label", "reason")).values())
