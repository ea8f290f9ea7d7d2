import warnings

import numpy as np
import pytest

from wordbench import InputError, InputWarning
from wordbench_datasets.graphs import EdgeList


def edges_of(path, **options):
    graph = EdgeList(path=path, directed=True, **options).read()
    sources = np.repeat(graph.nodes, np.diff(graph.starts))
    targets = np.array(graph.nodes)[graph.targets]
    return sorted(zip(sources, targets, graph.weights, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "007 7 0.5\n7 NA\nNA 007 2\n",
        "\ufeffMy graph\r\n\r\nSOURCE;TARGET;WEIGHT\r\n007;7;0,5\r\n7;NA;\r\n;;\r\nNA;007;2",
        ",target,source,value\n0,7,007,0.5\n1,NA,7,1\n2,007,NA,2\n",
        "Source,Target,Type,Id,Weight\n007,7,Directed,0,0.5\n7,NA,Directed,1,1\nNA,007,Directed,2,2",
        "# Nodes: 3\n#FromNodeId\tToNodeId\n007\t7\t.5\n7\tNA\nNA\t007\t2\n",
        "% asym positive\n% 3 3 3\n007 7 0.5\n7 NA 1\nNA 007 2\n",
        "%%MatrixMarket matrix coordinate real general\n3 3 3\n007 7 0.5\n7 NA 1\nNA 007 2\n",
        "007 7 {'weight': 0.5, 'kind': 'x'}\n7 NA {}\nNA 007 {'weight': np.int64(2)}\n",
    ],
)
def test_edges_as_people_save_them(file, text):
    with warnings.catch_warnings(action="error"):
        assert edges_of(file(text)) == [("007", "7", 0.5), ("7", "NA", 1), ("NA", "007", 2)]


@pytest.mark.parametrize("above", ["user,friend\n", "Our friendships\n"])
def test_words_above_numbered_nodes_are_no_edge(file, above):
    with pytest.warns(InputWarning, match="line 1"):
        assert EdgeList(path=file(f"{above}1,2\n2,3\n3,1\n")).read().nodes == ["1", "2", "3"]


def test_nodes_that_look_like_headings_are_nodes(file):
    assert len(edges_of(file("node1 node2\nnode2 node3\n"))) == 2


def test_a_column_that_is_not_used_is_named(file):
    with pytest.warns(InputWarning, match="'rating' is not used"):
        assert edges_of(file("from,to,rating\na,b,5\n")) == [("a", "b", 1)]


@pytest.mark.parametrize("row", ["a,b,-1", "a,b,nan", "a,b,0,5", ",b", 'a,b,"1,500"'])
def test_a_bad_edge_names_its_line(file, row):
    with pytest.raises(InputError, match="line 2"):
        edges_of(file(f"x,y,2\n{row}\n"))


@pytest.mark.parametrize(
    "text", ["a x y\nb y\n", "node,label\na,x,y\nb,y", "name,class,id\nAl,x,a\nAl,y,a\nBo,y,b"]
)
def test_labels_of_nodes(file, text):
    graph = EdgeList(path=file("a b\n"), labels=file(text, "labels")).read()
    assert (graph.nodes, graph.labels.tolist()) == (["a", "b"], [[0, 0], [0, 1], [1, 1]])
