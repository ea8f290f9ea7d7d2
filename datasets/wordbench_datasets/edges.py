"""Read a user's list of edges, and the labels of its nodes."""

import itertools
import re
from array import array
from collections.abc import Iterator
from pathlib import Path

from wordbench_datasets.tables import Line, Numbers, Table, as_number, open_table

Nodes = dict[str, int]
"""Each node's number. Readers add the nodes that they meet."""

_NODE = r"(node|id|vertex)[ _]?(id|[12])?"
_SOURCE = rf"(source|src|from)([ _]?{_NODE})?"
_TARGET = rf"(target|dst|to)([ _]?{_NODE})?"
_WEIGHT = r"weights?|value|count"
_LABEL = r"(label|class|group|category|community|target)s?[ _]?\d*"
_NETWORKX_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([^,})]+)")


def read_edges(path: Path, encoding: str, nodes: Nodes) -> tuple["array[int]", "array[float]"]:
    """Return the two ends of each edge in turn, and the weights."""
    table, header, lines = _rows(path, encoding, f"{_SOURCE}|{_TARGET}|{_NODE}")
    columns = _edge_columns(table, header) if header else None
    ends, weights, numbers = array("i"), array("d"), Numbers(table)
    for line in lines:
        fields = line.fields
        if header and columns and len(fields) <= len(header.fields):
            fields = [line.get(at) for at in columns] if len(fields) > 1 else fields
            while fields and not fields[-1]:
                fields.pop()
        weight: float | None = 1.0
        if len(fields) > 2:
            weight = numbers.read(line, _weight_text(fields[2:]))
        if not all(fields) or weight is None or weight < 0:
            raise table.error(line, "expected two nodes, and perhaps a weight of 0 or more.")
        if len(fields) > 1:
            ends.append(nodes.setdefault(fields[0], len(nodes)))
            ends.append(nodes.setdefault(fields[1], len(nodes)))
            weights.append(weight)
        elif fields:
            nodes.setdefault(fields[0], len(nodes))
    numbers.check()
    return ends, weights


def read_node_labels(path: Path, encoding: str, nodes: Nodes) -> list[tuple[int, int]]:
    """Return a node's number and a label's, for each label that a node has."""
    table, header, lines = _rows(path, encoding, f"{_NODE}|{_SOURCE}|{_LABEL}")
    node, others = 0, set()
    if header and (labelled := _headed(header, _LABEL)):
        node = next(iter(_headed(header, f"{_NODE}|{_SOURCE}")), 0)
        others = set(range(len(header.fields))) - set(labelled)
    names: dict[str, int] = {}
    found = []
    for line in lines:
        if not line.get(node):
            raise table.error(line, "expected a node and its labels.")
        found += [
            (nodes.setdefault(line.fields[node], len(nodes)), names.setdefault(label, len(names)))
            for at, label in enumerate(line.fields)
            if label and at != node and at not in others
        ]
    return found


def _rows(path: Path, encoding: str, headings: str) -> tuple[Table, Line | None, Iterator[Line]]:
    """Return the header, if there is one, and the rows under it or under any title."""
    table, rest = open_table(path, 2, encoding)
    lines = list(itertools.dropwhile(_is_percent_comment, table.lines))
    if table.lines[0].fields[0].startswith("%%MatrixMarket"):
        lines = lines[1:]  # the sizes
    for number, line in enumerate(lines[:10]):
        named = [line.fields[at] for at in _headed(line, headings)]
        below = lines[number + 1 :]
        # Names that come again, as node1 and node2 may, are nodes.
        is_header = all(set(named).isdisjoint(other.fields) for other in below)
        if len(named) > 1 and is_header and not _has_number(line.fields):
            return table, line, itertools.chain(below, rest)
    # Above nodes that are all numbers, a row of words is a title or a header.
    start = next((at for at, line in enumerate(lines[:10]) if _has_number(line.fields[:2])), 0)
    if len(lines) > start + 2 and all(line.fields[0].isdecimal() for line in lines[start:]):
        titles = [line for line in lines[:start] if len(line.fields) > 1 or " " in line.fields[0]]
        for title in titles:
            table.pass_over(title)
            lines.remove(title)
    return table, None, itertools.chain(lines, rest)


def _is_percent_comment(line: Line) -> bool:
    return bool(re.match(r"%(\s|%|$)", line.fields[0]))


def _has_number(fields: list[str]) -> bool:
    return any(as_number(field) is not None for field in fields)


def _headed(header: Line, pattern: str) -> list[int]:
    names = (field.removeprefix("#") for field in header.fields)
    return [at for at, name in enumerate(names) if re.fullmatch(pattern, name, re.IGNORECASE)]


def _edge_columns(table: Table, header: Line) -> list[int]:
    """Return the columns of the two nodes, and of the weight if there is one."""
    ends = _headed(header, _SOURCE)[:1] + _headed(header, _TARGET)[:1]
    if len(ends) < 2:
        ends = _headed(header, f"{_SOURCE}|{_TARGET}|{_NODE}")[:2]
    weight = _headed(header, _WEIGHT)[:1]
    others = [name for at, name in enumerate(header.fields) if name and at not in ends]
    if others and not weight:
        problem = f"the column {others[0]!r} is not used. Weights go under the heading weight."
        table.warn(header, problem)
    return ends + weight


def _weight_text(fields: list[str]) -> str:
    """NetworkX writes an edge's attributes as a dict."""
    text = " ".join(fields)
    if text.startswith("{") and text.endswith("}"):
        found = _NETWORKX_WEIGHT.search(", ".join(fields).replace(":,", ":"))
        return found[1] if found else "1"
    return text
