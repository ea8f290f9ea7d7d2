"""Comparison tables for a terminal, Markdown and LaTeX."""

import re
from typing import ClassVar

from wordbench.reports.comparison import Column, Entry, Table, tables
from wordbench.results import ReportFormat, Results

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
_MOST_NOTES = 20


class Tabulated(ReportFormat):
    style: ClassVar[str]
    best: ClassVar[str]
    """How the best entry of a column is marked."""
    plus_minus: ClassVar[str] = " ± "

    def escape(self, text: str) -> str:
        """Keep users' text from acting as markup."""
        return _CONTROL.sub(" ", text)

    def heading(self, column: Column, follows: Column | None) -> str:
        task = "" if column.task == "resources" and column.metric else column.task
        return self.escape(f"{task} {column.heading}".strip())

    def frame(self, table: Table, grid: str, notes: list[str]) -> str:
        raise NotImplementedError

    def render(self, results: Results) -> str:
        parts = []
        for table in tables(results.rows, self.metrics):
            notes = [self.escape(note) for note in table.notes[:_MOST_NOTES]]
            if more := len(table.notes) - len(notes):
                notes.append(f"and {more} more")
            parts.append(self.frame(table, self.grid(table), notes))
        return "\n\n".join(parts or ["There are no results."]) + "\n"

    def grid(self, table: Table) -> str:
        from tabulate import tabulate

        columns = table.columns
        body = [
            [self.escape(variant), *(self.cell(column, column.entries[i]) for column in columns)]
            for i, variant in enumerate(table.variants)
        ]
        headings = ["trainer", *map(self.heading, columns, [None, *columns])]
        height = max(heading.count("\n") for heading in headings)
        headings = ["\n" * (height - heading.count("\n")) + heading for heading in headings]
        alignment = ["left"] + ["right"] * len(columns)
        return tabulate(body, headings, self.style, disable_numparse=True, colalign=alignment)

    def cell(self, column: Column, entry: Entry) -> str:
        if entry.mean is None:
            return "failed" if entry.failed else "n/a" if entry.rows else ""
        text = column.number(entry.mean)
        if column.is_best(entry):
            text = self.best.format(text)
        if entry.spread:
            text += self.plus_minus + column.number(entry.spread)
        if len(entry.values) < entry.seeds:
            text += f" ({len(entry.values)} of {entry.seeds})"
        return text


class Terminal(Tabulated):
    """Plain text, with a star before the best of each column."""

    name = "table"
    suffixes = (".txt",)
    style = "simple"
    best = "*{}"

    def heading(self, column: Column, follows: Column | None) -> str:
        task, metric = self.escape(column.task), self.escape(column.heading)
        if column.task == "resources" and column.metric:
            return metric.replace("_", "\n", 1).replace("_", " ")
        if follows and follows.task == column.task:
            return metric
        return f"{task}\n{metric}".replace("[data=", "\n[data=")

    def frame(self, table: Table, grid: str, notes: list[str]) -> str:
        return "\n".join([self.escape(table.title), "", grid, *([""] if notes else []), *notes])


class Markdown(Tabulated):
    """GitHub's tables, with the best in bold."""

    name = "markdown"
    suffixes = (".md",)
    style = "pipe"
    best = "**{}**"

    def escape(self, text: str) -> str:
        text = super().escape(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        # An underscore inside a word, and a bracket that cannot open a link, are already text.
        return re.sub(r"[\\`*|~$@]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])", r"\\\g<0>", text)

    def frame(self, table: Table, grid: str, notes: list[str]) -> str:
        listed = "\n".join(f"- {note}" for note in notes)
        return "\n\n".join(filter(None, [f"**{self.escape(table.title)}**", grid, listed]))


class Latex(Tabulated):
    """A table environment for each comparison, with the best in bold."""

    name = "latex"
    suffixes = (".tex",)
    style = "latex_raw"
    best = r"\textbf{{{}}}"
    plus_minus = r" $\pm$ "

    def escape(self, text: str) -> str:
        spelt = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum"}
        spelt |= {"<": "less", ">": "greater", "|": "bar"}
        table = {ord(key): rf"\text{name}{{}}" for key, name in spelt.items()}
        table |= {ord(key): "\\" + key for key in "&%$#_{}"}
        table |= {ord(key): "{" + key + "}" for key in "[*"}  # after \\, these would be arguments
        return super().escape(text).translate(table)

    def frame(self, table: Table, grid: str, notes: list[str]) -> str:
        caption = rf"\caption{{{self.escape(table.title)}}}"
        comments = [f"% {note}" for note in notes]
        return "\n".join(
            [r"\begin{table}", r"\centering", caption, grid, *comments, r"\end{table}"]
        )
