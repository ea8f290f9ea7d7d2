"""The command that asks word vectors for neighbours and analogies."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from wordbench.cli import common
from wordbench.errors import InputError
from wordbench.files import check_decoded, reading
from wordbench.reports.text import plain

if TYPE_CHECKING:
    from wordbench.vectors.queries import Answer

app = Typer()


@app.command()
def query(
    model_file: Annotated[Path, Argument(metavar="MODEL", help="Word or node vectors.")],
    expressions: Annotated[
        list[str] | None,
        Argument(help="Words, or sums like 'king - man + woman'. Without any, lines are read."),
    ] = None,
    file: Annotated[Path | None, Option(help="Read the queries from a file, one a line.")] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="Neighbours for each query.")] = 10,
    plot: Annotated[
        Path | None, Option(metavar="FILE.svg", help="Draw a map of the given words instead.")
    ] = None,
    threads: common.Threads = None,
    device: common.Device = None,
    plugins: common.Plugins = None,
) -> None:
    """Print the nearest words: query, neighbour and cosine, with tabs between."""
    from wordbench.model_files import load_model
    from wordbench.vectors.model import WordVectors

    if file and expressions:
        raise InputError("Give queries or --file, not both.")
    common.open_session(plugins)  # imports the classes that a file may name
    model = load_model(model_file, WordVectors)
    if plot:
        from wordbench.vectors.plot import word_map

        if plot.suffix.lower() != ".svg":
            raise InputError(f"A map is saved as .svg, and {plot} is not that.")
        common.write_text(word_map(model, list(_lines(file)) if file else expressions or []), plot)
    elif file or expressions or not sys.stdin.isatty():
        piped = (line.removeprefix("\ufeff").strip() for line in sys.stdin)
        given = _lines(file) if file else expressions or filter(None, piped)
        if not _show(model.queries(given, top, device or "auto", threads)):
            raise Exit(1)
    else:
        for typed in _prompts():
            _show(model.queries([typed], top, device or "auto", threads))


def _lines(path: Path) -> Iterator[str]:
    with reading(path, "utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            check_decoded(line, path, number)
            if line.strip():
                yield line.strip()


def _prompts() -> Iterator[str]:
    try:
        while typed := input("query> ").strip():
            yield typed
    except EOFError:
        print()


def _show(answers: Iterable["Answer"]) -> bool:
    """Returns whether every query had an answer."""
    answered = True
    for expression, neighbours, unknown in answers:
        if unknown:
            answered = False
            print(unknown, file=sys.stderr)
        asked = plain(expression)
        sys.stdout.writelines(
            f"{asked}\t{plain(word)}\t{value:.4f}\n" for word, value in neighbours
        )
    return answered
