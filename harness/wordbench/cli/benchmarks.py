"""The commands that make comparisons: run and eval."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from wordbench.cli import common

app = Typer()


@app.command()
def run(
    suite: Annotated[str | None, Argument(help="A built-in suite or a TOML file.")] = None,
    trainers: Annotated[
        list[str] | None,
        Option("--trainer", "-t", metavar="SPEC", help="A trainer: 'skipgram[dim=[50,100]]'."),
    ] = None,
    data: Annotated[
        list[str] | None, Option("--data", "-d", metavar="SPEC", help="A data set or a path.")
    ] = None,
    tasks: common.Tasks = None,
    seeds: Annotated[int | None, Option(min=1, metavar="N", help="Run seeds 0 to N-1.")] = None,
    threads: common.Threads = None,
    device: common.Device = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Fail a step that takes longer.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FOLDER", help="The store. [default: one in the cache]")
    ] = None,
    format: common.Format = None,
    metrics: common.Metrics = None,
    baseline: common.Baseline = None,
    plugins: common.Plugins = None,
    debug: Annotated[bool, Option("--debug", help="Run in this process, for a debugger.")] = False,
    quiet: common.Quiet = False,
) -> None:
    """Train and score trainers x data x tasks x seeds.

    Finished cells are not run again. Options replace what a suite says.
    """
    session = common.open_session(plugins, quiet)
    printer = common.Printer(session, format, metrics, None, baseline)
    chosen = {"trainers": trainers, "tasks": tasks, "seeds": seeds, "threads": threads}
    printer.finish(session.run(suite, out, debug, data, device=device, timeout=timeout, **chosen))


@app.command("eval")
def evaluate(
    models: Annotated[list[str], Argument(help="Model files, wordbench's or not.")],
    tasks: common.Tasks = None,
    data: Annotated[
        str | None, Option("--data", "-d", metavar="SPEC", help="Data for tasks that need it.")
    ] = None,
    threads: common.Threads = None,
    device: common.Device = None,
    format: common.Format = None,
    metrics: common.Metrics = None,
    baseline: common.Baseline = None,
    plugins: common.Plugins = None,
    quiet: common.Quiet = False,
) -> None:
    """Score model files."""
    session = common.open_session(plugins, quiet)
    printer = common.Printer(session, format, metrics, None, baseline)
    printer.finish(session.evaluate(models, tasks, data, threads, device or "auto"))
