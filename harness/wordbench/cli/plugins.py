"""The commands for plugins' authors."""

import shlex
import textwrap
from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

app = Typer(name="plugin", help="Start a plugin, and check one.", no_args_is_help=True)

Kind = StrEnum("Kind", "trainer task dataset")


@app.command()
def new(
    name: Annotated[Path, Argument(help="The plugin's name, and the folder to make.")],
    kind: Annotated[Kind, Option(help="What it starts with.")] = Kind.trainer,
) -> None:
    """Write a package with a working example and a test."""
    from wordbench.scaffold import EXAMPLE_RUNS, scaffold

    print(*scaffold(name, kind), sep="\n")
    folder = shlex.quote(str(name) if name.is_absolute() else f"./{name}")
    print(f"\nNext:\n  wordbench plugin check {folder}\n  pip install -e {folder}")
    print(f"  {EXAMPLE_RUNS[kind].format(name.name.removeprefix('wordbench-'))}")


@app.command()
def check(
    path: Annotated[
        Path, Argument(help="A plugin file, a package's folder, or an installed plugin's name.")
    ],
) -> None:
    """Try a plugin on small samples, offline, and say what to mend."""
    from unittest import SkipTest

    from wordbench.checks import CheckFailed, checks_of

    tally: Counter[str] = Counter()
    for each in checks_of(path):
        try:
            verdict, remark = "ok", each()
        except SkipTest as reason:
            verdict, remark = "skipped", str(reason)
        except CheckFailed as advice:
            verdict, remark = "FAILED", str(advice)
        tally[verdict] += 1
        print(f"{verdict:<8}{each}", flush=True)
        if remark:
            print(textwrap.indent(remark, " " * 10))
    print(f"\n{tally['ok']} passed, {tally['FAILED']} failed, {tally['skipped']} skipped")
    raise Exit(1 if tally["FAILED"] else 0)
