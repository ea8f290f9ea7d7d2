"""Options that several commands share, and how results leave the program."""

import os
import sys
from collections.abc import Container, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from wordbench.cli.completion import names_of
from wordbench.errors import InputError
from wordbench.files import replacing, without_compression

if TYPE_CHECKING:
    from wordbench.engine.session import Session
    from wordbench.results import Results

Tasks = Annotated[
    list[str] | None,
    Option(
        "--task",
        "-e",
        metavar="SPEC",
        help="A task. May be repeated.",
        autocompletion=names_of("task"),
    ),
]
Threads = Annotated[
    int | None, Option(min=1, metavar="N", help="Threads for each model. [default: every core]")
]
Device = Annotated[
    str | None,
    Option(metavar="auto|cpu|cuda", help="Where torch runs. [default: a GPU if there is one]"),
]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE", help="Load a plugin from a Python file.")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.")]
Format = Annotated[
    str | None,
    Option(
        "--format",
        "-f",
        metavar="NAME",
        help="table, markdown, latex, html, csv, json, ...",
        autocompletion=names_of("format"),
    ),
]
Metrics = Annotated[
    list[str] | None,
    Option(
        "--metric",
        "-m",
        metavar="PATTERN",
        help="Show these metrics: '*' is all, and 'accuracy:*' is accuracy by section.",
    ),
]
Baseline = Annotated[
    str | None, Option(metavar="TRAINER", help="Test the others against this row of the table.")
]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write here. The suffix chooses the format."),
]


def reserve_standard_output() -> None:
    """Keep it for results: what native code or another program prints goes to standard error."""
    sys.stdout.flush()
    sys.stdout = os.fdopen(os.dup(1), "w", 1, sys.stdout.encoding, sys.stdout.errors)
    os.dup2(2, 1)


def open_session(plugins: list[Path] | None, quiet: bool = False) -> "Session":
    from wordbench.engine.session import Session

    session = Session(plugins or (), quiet)
    for problem in session.registry.problems:
        print(f"Warning: {problem}", file=sys.stderr)
    return session


def one_dataset(given: list[str] | None, flag: str) -> str | None:
    """An option that is not a list would keep the last of several, and say nothing."""
    if given and len(given) > 1:
        raise InputError(
            f"{flag} is given {len(given)} times, and takes one data set. "
            "To use several files together, put them in a folder."
        )
    return given[0] if given else None


def check_output(path: Path) -> None:
    """Refuse, before any work, a place that cannot be written."""
    nearest = next(folder for folder in path.absolute().parents if folder.exists())
    if path.is_dir() or not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write the file {path}.")


def format_of(output: Path | None, suffixes: Mapping[str, Container[str]]) -> str:
    """Choose a format for a call that names none."""
    if not (suffix := output and without_compression(output).suffix.lower()):
        return "table"
    for name, its in suffixes.items():
        if suffix in its:
            return name
    raise InputError(f"No format has the suffix {suffix}. Name one with --format.")


class Printer:
    """Checks the format when it is made, and so before the work."""

    def __init__(
        self,
        session: "Session",
        format: str | None,
        metrics: list[str] | None,
        output: Path | None,
        baseline: str | None = None,
    ) -> None:
        formats = session.registry.entries["format"].items()
        format = format or format_of(output, {name: each.suffixes for name, each in formats})
        self.format = session.registry.find("format", format)(metrics or (), baseline)
        self._output = output

    def show(self, results: "Results") -> None:
        write_text(self.format.render(results), self._output)

    def finish(self, results: "Results") -> None:
        self.show(results)
        if results.failed:
            logs = dict.fromkeys(row["log"] for row in results.rows if row.get("log"))
            for log in list(logs)[:3]:
                print("\nThe end of a failed step's log:", file=sys.stderr)
                print(*log.splitlines()[-8:], sep="\n", file=sys.stderr)
            raise Exit(1)


def grid(rows: list[list[Any]], *headings: str) -> str:
    from tabulate import tabulate

    style = "simple" if headings else "plain"
    return tabulate(rows, headings, style, disable_numparse=True) if rows else ""


def write_text(text: str, output: Path | None) -> None:
    from xopen import xopen

    if output is None:
        sys.stdout.write(text)
    else:
        with replacing(output) as draft, xopen(draft, "wb", threads=0) as file:
            file.write(text.encode())
