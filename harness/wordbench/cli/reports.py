"""The commands that read stored results."""

import gc
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from wordbench.cli import common
from wordbench.errors import InputError

app = Typer()

_Format = Annotated[
    str | None, Option("--format", "-f", metavar="NAME", help="table, markdown or json.")
]


@app.command()
def report(
    store: Annotated[
        Path | None, Argument(help="A store or a JSON file of rows. [default: the cache's store]")
    ] = None,
    format: common.Format = None,
    metrics: common.Metrics = None,
    baseline: common.Baseline = None,
    output: common.Output = None,
    charts: Annotated[
        Path | None, Option(metavar="FOLDER", help="Also save the HTML report's charts here.")
    ] = None,
    chart_format: Annotated[str, Option(metavar="svg|png", help="How to save them.")] = "svg",
    plugins: common.Plugins = None,
) -> None:
    """Show stored results."""
    from wordbench.engine.stored import stored_results

    _check_output(output, [store])
    printer = common.Printer(common.open_session(plugins), format, metrics, output, baseline)
    gc.disable()  # a large store is millions of objects, and none is garbage
    results = stored_results(store, printer.format.brief)
    if charts:
        from wordbench.reports.page.images import save_charts

        save_charts(results, charts, chart_format, metrics=metrics or (), plugins=plugins or ())
    printer.show(results)


@app.command()
def compare(
    base: Annotated[Path, Argument(help="A store, a file of rows or a baseline file.")],
    new: Annotated[Path, Argument(help="The same, for the results to judge.")],
    strict: Annotated[bool, Option("--strict", help="Fail on an inconclusive metric.")] = False,
    suite: Annotated[
        str | None,
        Option("--suite", metavar="SUITE", help="Take the limits from this, not from NEW's run."),
    ] = None,
    run: Annotated[
        str | None,
        Option(
            metavar="SUITE", help="BASE and NEW are checkouts or environments: run this in both."
        ),
    ] = None,
    seeds: Annotated[
        int | None, Option(min=1, metavar="N", help="With --run: seeds a side. [default: 5]")
    ] = None,
    threads: common.Threads = None,
    out: Annotated[
        Path | None, Option(metavar="FOLDER", help="With --run: keep the two stores here.")
    ] = None,
    format: _Format = None,
    metrics: common.Metrics = None,
    output: common.Output = None,
    quiet: common.Quiet = False,
) -> None:
    """Judge NEW against BASE, metric by metric, and exit with 1 on a regression."""
    from wordbench.gate import api

    _check_output(output, [base, new, Path(suite or run or base)])
    format = _gate_format(format, output)
    if run is None and (seeds or threads or out):
        raise InputError("--seeds, --threads and --out go with --run.")
    if run is None:
        comparison = api.compare(base, new, suite=suite, metrics=metrics or (), strict=strict)
    elif suite:
        raise InputError("--run names the suite, so leave out --suite.")
    else:
        comparison = api.compare_interleaved(
            base,
            new,
            run,
            seeds=seeds or api.SEEDS,
            threads=threads,
            out=out,
            metrics=metrics or (),
            strict=strict,
            quiet=quiet,
        )
    common.write_text(comparison.render(format), output)
    if output:
        common.write_text(comparison.render(), None)
    if not comparison.passed:
        raise Exit(1)


@app.command()
def history(
    stores: Annotated[
        list[Path] | None, Argument(help="Stores or files of rows. [default: the cache's store]")
    ] = None,
    last: Annotated[
        int, Option(min=1, metavar="N", help="Commits to show. Steps are sought in all.")
    ] = 6,
    format: _Format = None,
    metrics: common.Metrics = None,
    output: common.Output = None,
) -> None:
    """Show results by commit, and where a metric stepped."""
    from wordbench.gate import api

    _check_output(output, stores or ())
    format = _gate_format(format, output)
    found = api.history(*stores or (), metrics=metrics or ())
    common.write_text(found.render(format, last), output)


def _check_output(output: Path | None, inputs: Iterable[Path | None]) -> None:
    if output:
        common.check_output(output)
        for each in filter(None, inputs):
            if output.resolve() in (each.resolve(), each.resolve() / "store.json"):
                raise InputError(f"Saving to {output} would change the input.")


def _gate_format(format: str | None, output: Path | None) -> str:
    from wordbench.gate.comparison import FORMATS, check_format

    format = format or common.format_of(output, FORMATS)
    check_format(format)
    return format
