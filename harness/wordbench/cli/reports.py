"""The commands that read stored results."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from wordbench.cli import common
from wordbench.errors import InputError

app = Typer()


@app.command()
def report(
    store: Annotated[
        Path | None, Argument(help="A store or a JSON file of rows. [default: the cache's store]")
    ] = None,
    format: common.Format = None,
    metrics: common.Metrics = None,
    output: common.Output = None,
    plugins: common.Plugins = None,
) -> None:
    """Show stored results."""
    from wordbench.engine.stored import stored_results

    if output:
        common.check_output(output)
        if store and output.resolve() == store.resolve():
            raise InputError(f"Saving to {output} would change the input.")
    printer = common.Printer(common.open_session(plugins), format, metrics, output)
    printer.show(stored_results(store))
