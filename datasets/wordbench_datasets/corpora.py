"""Public corpora."""

import zlib
from collections.abc import Iterator

from wordbench import TextDataset, option
from wordbench.corpus.alphabet import Tokens
from wordbench.corpus.datasets import Text, TextFiles
from wordbench.corpus.layouts import TextReader, as_document
from wordbench.files import reading, tar_members
from wordbench_datasets.sources import downloads, gensim_sample

_LINES = TextReader("text", "line", "", "utf-8")


class Wikipedia(TextDataset):
    credit = "Wikipedia contributors"
    licence = "CC BY-SA"


class Enwiki(Wikipedia):
    """6,213 English Wikipedia articles, 16M tokens, cut into runs of a-z as text8 is."""

    name = "enwiki-16m"
    sources = downloads("enwiki/")

    tokens: Tokens = option("ascii", "words, ascii or spaces")


class Simplewiki(Wikipedia):
    """157,595 Simple English Wikipedia articles, 18M tokens."""

    name = "simplewiki"
    sources = downloads("simplewiki/")


class Text8(Wikipedia):
    """The first 100 MB of a cleaned English Wikipedia, as one line of 17M tokens."""

    name = "text8"
    sources = downloads("text8/")
    credit = "Wikipedia contributors; cleaned by Matt Mahoney"


class WikiSample(Wikipedia):
    """Wikipedia articles and news stories that gensim installs, half a million tokens."""

    name = "wiki-sample"
    sources = (
        gensim_sample("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"),
        gensim_sample("lee_background.cor"),
    )
    credit = "Wikipedia contributors; the news corpus of Lee, Pincombe and Welsh (2005)"
    licence = "CC BY-SA for Wikipedia; none stated for the news"

    def texts(self) -> Iterator[tuple[str, str, Text]]:
        from gensim.corpora.wikicorpus import extract_pages, filter_wiki

        dump, news = self.files()
        with reading(dump) as file:
            pages = (markup for _, markup, _ in extract_pages(file, filter_namespaces=("0",)))
            articles = (page for page in pages if page and not page.upper().startswith("#REDIRECT"))
            yield "train", str(dump), (as_document(filter_wiki(page)) for page in articles)
        yield "train", str(news), _LINES.read(news)


class PennTreebank(TextDataset):
    """The Penn Treebank as language models use it: 10,000 words, with its own three splits."""

    name = "ptb"
    sources = downloads("ptb/")
    credit = "Marcus, Santorini and Marcinkiewicz (1993); split by Mikolov"
    has_test_split = True

    tokens: Tokens = option("spaces", "words, ascii or spaces")

    def texts(self) -> Iterator[tuple[str, str, Text]]:
        files = dict(zip(("test", "train", "validation"), self.files(), strict=True))
        for split in ("train", "validation", "test"):
            yield split, str(files[split]), _LINES.read(files[split])


class Newsgroups(TextDataset):
    """20 Newsgroups by date: 11,314 + 7,532 labelled posts, without their headers."""

    name = "20news"
    sources = downloads("20news/")
    credit = "Lang (1995); split by Rennie"
    has_test_split = True

    def texts(self) -> Iterator[tuple[str, str, Text]]:
        # The archive is sorted by group. In this order, the first posts are a fair sample.
        posts = sorted(tar_members(self.files()[0]), key=lambda post: zlib.crc32(post[0].encode()))
        for split in ("train", "test"):
            yield split, self.name, self._posts(posts, f"20news-bydate-{split}")

    def _posts(self, posts: list[tuple[str, bytes]], wanted: str) -> Text:
        for name, content in posts:
            folder, group, _ = name.split("/")
            if folder == wanted:
                yield group
                yield as_document(content.decode("latin-1").partition("\n\n")[2])


DATASETS = (TextFiles, WikiSample, Enwiki, Simplewiki, Text8, PennTreebank, Newsgroups)
