"""The commands that make comparisons: run and eval."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from wordbench.cli import common
from wordbench.cli.completion import names_of

app = Typer()


@app.command()
def run(
    suite: Annotated[
        str | None,
        Argument(help="A built-in suite or a TOML file.", autocompletion=names_of("suite")),
    ] = None,
    trainers: Annotated[
        list[str] | None,
        Option(
            "--trainer",
            "-t",
            metavar="SPEC",
            help="A trainer: 'skipgram[dim=[50,100]]'.",
            autocompletion=names_of("trainer"),
        ),
    ] = None,
    data: Annotated[
        list[str] | None,
        Option(
            "--data",
            "-d",
            metavar="SPEC",
            help="A data set or a path.",
            autocompletion=names_of("dataset"),
        ),
    ] = None,
    tasks: common.Tasks = None,
    seeds: Annotated[int | None, Option(min=1, metavar="N", help="Run seeds 0 to N-1.")] = None,
    threads: common.Threads = None,
    device: common.Device = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="Fail a step that takes longer.")
    ] = None,
    jobs: Annotated[
        int | None,
        Option("--jobs", "-j", min=1, metavar="N", help="Run N cells at once, on separate cores."),
    ] = None,
    memory: Annotated[
        str | None,
        Option(metavar="SIZE", help="What cells may take together: 8GB. [default: what is free]"),
    ] = None,
    executor: Annotated[
        str | None,
        Option(
            metavar="SPEC",
            help="Where cells run: local or dask. [default: local]",
            autocompletion=names_of("executor"),
        ),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the cluster of this Dask scheduler.")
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
    common.reserve_standard_output()
    session = common.open_session(plugins, quiet)
    printer = common.Printer(session, format, metrics, None, baseline)
    chosen = {"trainers": trainers, "tasks": tasks, "seeds": seeds, "threads": threads}
    where = session.executor(executor, jobs=jobs, memory=memory, scheduler=scheduler)
    results = session.run(suite, out, debug, data, where, device=device, timeout=timeout, **chosen)
    printer.finish(results)


@app.command("eval")
def evaluate(
    models: Annotated[list[str], Argument(help="Model files, wordbench's or not.")],
    tasks: common.Tasks = None,
    data: Annotated[
        list[str] | None,
        Option("--data", "-d", metavar="SPEC", help="Data for tasks that need it."),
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
    common.reserve_standard_output()
    session = common.open_session(plugins, quiet)
    printer = common.Printer(session, format, metrics, None, baseline)
    given = common.one_dataset(data, "-d")
    printer.finish(session.evaluate(models, tasks, given, threads, device or "auto"))
