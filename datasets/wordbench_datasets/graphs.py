"""Graphs: the public ones, and a user's list of edges."""

import re
from pathlib import Path

import numpy as np

from wordbench import Dataset, Graph, UserFiles, option
from wordbench_datasets.sources import downloads
from wordbench_datasets.tables import Table, as_number, read_lines, read_table

_HEADING = re.compile(
    r"source|target|src|dst|from|to|(node|id|vertex)[ _]?(id|[12])?|weight|label|class|group",
    re.IGNORECASE,
)


def _rows(path: Path, encoding: str) -> Table:
    """Drop a header, and whatever stands above it."""
    table = read_table(path, 2, encoding)
    for number, line in enumerate(table.lines[:10]):
        if len(line.fields) > 1 and all(map(_HEADING.fullmatch, line.fields)):
            return table._replace(lines=table.lines[number + 1 :])
    return table


class Graphs(Dataset):
    gives = Graph


class EdgeList(UserFiles, Graphs):
    """Your graph: two nodes and perhaps a weight a row. A row of one name is a node by itself."""

    name = "edges"

    directed: bool = option(False, "Edges lead only from the first node to the second")
    labels: Path | None = option(None, "A file with a node and one or more of its labels a row")

    def read(self) -> Graph:
        table, edges, weights = _rows(self.path, self.encoding), [], []
        nodes: dict[str, int] = {}
        for line in table.lines:
            weight = as_number(line.get(2) or "1")
            if len(line.fields) > 3 or not all(line.fields) or weight is None or weight < 0:
                raise table.error(line, "expected two nodes, and perhaps a weight of 0 or more.")
            ends = [nodes.setdefault(name, len(nodes)) for name in line.fields[:2]]
            if len(ends) == 2:
                edges.append(ends)
                weights.append(weight)
        names: dict[str, int] = {}
        labels = [
            (nodes.setdefault(line.fields[0], len(nodes)), names.setdefault(label, len(names)))
            for line in (_rows(self.labels, self.encoding).lines if self.labels else ())
            for label in filter(None, line.fields[1:])
        ]
        return Graph.of(list(nodes), edges, weights, self.directed, labels)


class BlogCatalog(Graphs):
    """Friendships of 10,312 bloggers, with 39 labels of interest."""

    name = "blogcatalog"
    sources = downloads("blogcatalog/")
    credit = "Tang and Liu (2009)"

    def read(self) -> Graph:
        from scipy.io import loadmat

        matrices = loadmat(self.files()[0])
        edges, labels = (np.column_stack(matrices[name].nonzero()) for name in ("network", "group"))
        nodes = [str(node) for node in range(matrices["network"].shape[0])]
        return Graph.of(nodes, edges, np.ones(len(edges)), False, labels)


class WikipediaPos(Graphs):
    """4,777 words joined by co-occurrence, with 40 parts of speech that a tagger gave."""

    name = "wikipedia-pos"
    sources = downloads("wikipedia-pos/")
    credit = "Grover and Leskovec (2016)"

    def read(self) -> Graph:
        communities, pairs = self.files()
        edges, lines = np.loadtxt(pairs, np.int64), filter(None, read_lines(communities))
        labels = [(int(node), label) for label, line in enumerate(lines) for node in line.split()]
        nodes = [str(node) for node in range(edges.max() + 1)]
        return Graph.of(nodes, edges, np.ones(len(edges)), False, labels)


DATASETS = (EdgeList, BlogCatalog, WikipediaPos)
