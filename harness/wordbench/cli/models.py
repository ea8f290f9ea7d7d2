"""The commands that make and use one model."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from wordbench.cli import common

app = Typer()


@app.command()
def train(
    trainer: Annotated[str, Argument(help="A trainer: 'skipgram[dim=200]'.")],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="For word vectors, .bin is word2vec binary, .vec and .txt are word2vec text, and "
            ".glove is GloVe text. All else is in wordbench's own format.",
        ),
    ],
    data: Annotated[
        str | None, Option("--data", "-d", metavar="SPEC", help="A data set or a path.")
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="The random seed.")] = 0,
    threads: common.Threads = None,
    plugins: common.Plugins = None,
    quiet: common.Quiet = False,
) -> None:
    """Train one model on all of the data, and save it."""
    common.check_output(output, data)
    model, outcome = common.open_session(plugins, quiet).train(trainer, data, seed, threads=threads)
    model.save(output)
    if not quiet:
        used = {figure["metric"]: figure["value"] for figure in outcome.figures}
        cost = f"{used['train_seconds']:.1f} s and {used['train_rss_mb']:.0f} MB"
        print(f"Saved {output}. Training took {cost}.", file=sys.stderr)
