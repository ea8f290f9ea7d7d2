"""Save the report's charts as files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import vl_convert

from wordbench.engine.registry import Registry
from wordbench.engine.stored import Source, stored_results
from wordbench.engine.suites import as_list
from wordbench.errors import InputError
from wordbench.files import Location, replacing
from wordbench.reports.page import contents
from wordbench.reports.page.vega import Chart
from wordbench.results import Results

_WIDTH = 480
_LONGEST_NAME = 60  # in characters, which may take four bytes each


def save_charts(
    results: Source,
    folder: Location,
    format: str = "svg",
    *,
    metrics: Sequence[str] = (),
    plugins: Iterable[Location] = (),
) -> list[Path]:
    """Write each chart of the HTML report into `folder`, as "svg" or "png", and list the files."""
    if format not in ("svg", "png"):
        raise InputError(f"Charts are saved as svg or png, not as {format!r}.")
    Registry(map(Path, plugins))  # imports the tasks, which say how their items make their metrics
    saved = []
    for number, (name, chart) in enumerate(_charts(stored_results(results), as_list(metrics)), 1):
        stem = re.sub(r"\W+", "-", name.lower())[:_LONGEST_NAME].strip("-")
        saved.append(Path(folder).expanduser() / f"{number:02}-{stem}.{format}")
        spec = chart.spec | {"width": max(_WIDTH, chart.least_width), "background": "white"}
        with replacing(saved[-1]) as draft:
            if format == "svg":
                draft.write_text(vl_convert.vegalite_to_svg(spec), encoding="utf-8")
            else:
                draft.write_bytes(vl_convert.vegalite_to_png(spec, scale=2))
    return saved


def _charts(results: Results, metrics: Sequence[str]) -> Iterator[tuple[str, Chart]]:
    for section in contents.sections(results, metrics, None):
        for metric, charts in section.charts.items():
            yield from ((f"{metric} {chart.title}", chart) for chart in charts)
        yield from ((chart.title, chart) for chart in section.curves)
    for charts in contents.past(results, metrics)[1].values():
        yield from ((f"history of {chart.title}", chart) for chart in charts)
