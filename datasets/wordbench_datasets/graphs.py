"""Graphs: the public ones, and a user's list of edges."""

from pathlib import Path

import numpy as np

from wordbench import Dataset, Graph, UserFiles, option
from wordbench_datasets.edges import Nodes, read_edges, read_node_labels
from wordbench_datasets.sources import downloads
from wordbench_datasets.tables import read_lines


class Graphs(Dataset):
    gives = Graph


class EdgeList(UserFiles, Graphs):
    """Your graph: two nodes and perhaps a weight a row. A row of one name is a node by itself."""

    name = "edges"
    looks_like = "ann bob 2\nbob cy 1\n"

    directed: bool = option(False, "Edges lead only from the first node to the second")
    labels: Path | None = option(None, "A file with a node and one or more of its labels a row")

    def read(self) -> Graph:
        nodes: Nodes = {}
        edges, weights = read_edges(self.path, self.encoding, nodes)
        labels = read_node_labels(self.labels, self.encoding, nodes) if self.labels else []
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
