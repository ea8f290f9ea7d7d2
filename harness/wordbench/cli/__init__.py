"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import errno
import sys
import warnings
from typing import Annotated, Any

import typer

from wordbench.cli import benchmarks, catalogue, models, plugins, query, reports, storage
from wordbench.errors import InputError, InputWarning, WordbenchError
from wordbench.files import cache_folder

_DISK_FULL = (
    "Finished results are intact. Make room for the output and for the cache, {}: "
    "see `wordbench store prune` and `wordbench cache prune`."
)

app = typer.Typer(
    help="Train text models and compare them on quality, time and memory.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (benchmarks.app, reports.app, models.app, query.app, catalogue.app):
    app.add_typer(commands)
for group in (plugins.app, storage.store_app, storage.cache_app):
    app.add_typer(group)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"wordbench {version('wordbench')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Exit with 0 on success, 1 for a failed cell or a regression, and 2 for bad input."""
    show_others = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *rest: Any, **named: Any) -> None:
        if issubclass(category, InputWarning):
            print(f"Warning: {message}", file=sys.stderr)
        else:
            show_others(message, category, *rest, **named)

    warnings.showwarning = show
    try:
        app(prog_name="wordbench")
    except (WordbenchError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
            print(_DISK_FULL.format(cache_folder()), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError | OSError) else 1)
