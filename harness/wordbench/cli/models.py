"""The commands that make and use one model."""

import csv
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from wordbench.cli import common
from wordbench.errors import InputError

if TYPE_CHECKING:
    from wordbench.engine.session import Session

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
        list[str] | None, Option("--data", "-d", metavar="SPEC", help="A data set or a path.")
    ] = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="The random seed.")] = 0,
    threads: common.Threads = None,
    device: common.Device = None,
    plugins: common.Plugins = None,
    quiet: common.Quiet = False,
) -> None:
    """Train one model on all of the data, and save it."""
    common.check_output(output)
    model, outcome = common.open_session(plugins, quiet).train(
        trainer, _one(data, "-d"), seed, output, threads=threads, device=device
    )
    model.save(output)
    if not quiet:
        used = {figure["metric"]: figure["value"] for figure in outcome.figures}
        cost = f"{used['train_seconds']:.1f} s and {used['train_rss_mb']:.0f} MB"
        print(f"Saved {output}. Training took {cost}.", file=sys.stderr)


@app.command()
def topics(
    model_file: Annotated[Path, Argument(metavar="MODEL", help="A topic model.")],
    top: Annotated[int, Option(min=1, metavar="N", help="Words to show for each topic.")] = 10,
    infer: Annotated[
        list[str] | None,
        Option(metavar="DATA", help="Print each of these documents' mixture of topics, as CSV."),
    ] = None,
    threads: common.Threads = None,
    plugins: common.Plugins = None,
    quiet: common.Quiet = False,
) -> None:
    """Show a model's topics, or find them in new documents."""
    from wordbench.reports.text import Terminal
    from wordbench.topics.model import TopicModel

    session = common.open_session(plugins, quiet)
    model = common.load_model(session, model_file, TopicModel, "topics")
    if (documents := _one(infer, "--infer")) is None:
        for topic, words in enumerate(model.top_words(top)):
            print(f"{topic:>{len(str(model.topics - 1))}}  {Terminal().escape(' '.join(words))}")
        return
    mixtures = (row for rows in session.encode(model, documents, threads) for row in rows.tolist())
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["document", *(f"topic_{topic}" for topic in range(model.topics))])
    template = " %.6g" * model.topics
    for mixture, name in zip(mixtures, _document_names(session, documents), strict=False):
        writer.writerow([name, *(template % tuple(mixture)).split()])


@app.command()
def rank(
    model_file: Annotated[Path, Argument(metavar="MODEL", help="A ranker.")],
    sentence: Annotated[str, Argument(help="A sentence, of any length.")],
    word: Annotated[str, Argument(help="The word or phrase in it to replace.")],
    candidates: Annotated[
        list[str] | None, Argument(help="Substitutes. Without any, BERT proposes some.")
    ] = None,
    occurrence: Annotated[int, Option(min=1, metavar="N", help="Which use of the word.")] = 1,
    proposals: Annotated[int, Option(min=1, metavar="N", help="Propose at most so many.")] = 10,
    device: common.Device = None,
    plugins: common.Plugins = None,
) -> None:
    """Order substitutes for a word in a sentence, simplest first."""
    from wordbench.ranking.model import Ranker
    from wordbench.reports.text import Terminal

    model = common.load_model(common.open_session(plugins), model_file, Ranker, "a ranker")
    options = {"occurrence": occurrence, "proposals": proposals}
    for candidate, score in model.rank(
        sentence, word, candidates or (), device=device or "auto", **options
    ):
        print(f"{Terminal().escape(candidate)}\t{score:.3f}")


def _one(given: list[str] | None, flag: str) -> str | None:
    if given and len(given) > 1:
        raise InputError(
            f"{flag} is given {len(given)} times, and takes one data set. "
            "To use several files together, put them in a folder."
        )
    return given[0] if given else None


def _document_names(session: "Session", data: str) -> Iterator[object]:
    """The documents of a folder go by their files, and all others by number."""
    from wordbench.corpus.corpus import Corpus
    from wordbench.corpus.datasets import TextFiles
    from wordbench.engine.plan import Planner
    from wordbench.reports.rows import csv_field
    from wordbench.reports.text import Terminal

    dataset = Planner(session.registry).one_dataset(data, Corpus, "inference")
    if isinstance(dataset, TextFiles) and dataset.path.is_dir():
        return map(csv_field, map(Terminal().escape, dataset.document_names()))
    return itertools.count(1)
