"""Fill the report's template."""

import itertools
from collections.abc import Sequence
from html import escape

import jinja2
import vl_convert
from markupsafe import Markup

from wordbench.files import cache_folder, replacing
from wordbench.gate.timeline import STEP_HEADINGS
from wordbench.reports import claims
from wordbench.reports.columns import Column, Entry
from wordbench.reports.comparison import counted
from wordbench.reports.page import contents, provenance
from wordbench.reports.text import Tabulated
from wordbench.results import Results


class _Cells(Tabulated):
    best, tied, dagger = "<b>{}</b>", "<i>{}</i>", "<sup>†</sup>"

    def escape(self, text: str) -> str:
        return escape(super().escape(text))

    def cell(self, column: Column, entry: Entry) -> str:
        if entry.sample is None:
            return f'<td class="{"failed" * (entry.absence == "failed")}">{entry.absence}'
        mark = ' class="best"' if entry.best else ' class="tied"' if entry.tied else ""
        text, _, rest = super().cell(column, entry).partition(" ")
        small = rest and f" <small>{rest}</small>"
        return f'<td{mark} data-value="{entry.sample.mean:.8g}">{text}{small}'


def document(results: Results, metrics: Sequence[str], baseline: str | None) -> str:
    loader = jinja2.PackageLoader(__name__.rpartition(".")[0], "templates")
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    cells = _Cells()
    steps = list({(row.get("key"), row["data"]): row for row in results.rows}.values())
    history, history_charts = contents.past(results, metrics)
    return templates.get_template("report.html").render(
        description=results.suite.get("description"),
        size=counted(len({(row["recipe"], row["seed"]) for row in steps}), "model"),
        claim_headings=claims.HEADINGS,
        claims=claims.findings(results),
        sections=contents.sections(results, metrics, baseline),
        topics=contents.topic_words(results),
        history_charts=history_charts,
        step_headings=STEP_HEADINGS,
        step_lines=history.step_lines(),
        failures=contents.failures(results),
        facts=provenance.facts(results, steps),
        credits=provenance.credits(steps),
        commands=provenance.commands(results, steps),
        vega=Markup(_vega_script()),
        legend=lambda table: Markup(" ".join(cells.legend(table))),
        cells=lambda columns, n: Markup("".join([cells.cell(c, c.entries[n]) for c in columns])),
        breakable=lambda spec: Markup(escape(spec).replace("[", "<wbr>[").replace(",", ",<wbr>")),
        by_task=lambda columns: [
            (task, len(list(own))) for task, own in itertools.groupby(each.task for each in columns)
        ],
    )


def _vega_script() -> str:
    """Bundling takes seconds, so it is done once."""
    kept = cache_folder() / f"vega-{vl_convert.__version__}.js"  # type: ignore[attr-defined]
    if not kept.exists():
        with replacing(kept) as draft:
            draft.write_text(vl_convert.javascript_bundle(), encoding="utf-8")  # type: ignore[call-arg]
    return kept.read_text(encoding="utf-8")
