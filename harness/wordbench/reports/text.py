"""Comparison tables for a terminal, Markdown and LaTeX."""

import re
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING, ClassVar

from wordbench.results import ReportFormat, Results

if TYPE_CHECKING:
    from wordbench.reports.columns import Column, Entry
    from wordbench.reports.comparison import Table

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
_MOST_NOTES = 20


def plain(text: str) -> str:
    """Keep users' text from breaking a line or steering a terminal."""
    return _CONTROL.sub(" ", text)


class Tabulated(ReportFormat):
    style: ClassVar[str]
    best: ClassVar[str]
    """How the best entry of a column is marked."""
    tied: ClassVar[str]
    """And those that cannot be told from it."""
    plus_minus: ClassVar[str] = " ± "
    dagger: ClassVar[str] = "†"

    @property
    def brief(self) -> bool:
        return not self.metrics

    def escape(self, text: str) -> str:
        """Keep users' text from acting as markup."""
        return plain(text)

    def heading(self, column: "Column", follows: "Column | None") -> str:
        task = "" if column.task == "resources" and column.metric else column.task
        return self.escape(f"{task} {column.heading}".strip())

    def frame(self, title: str, grid: str, legend: list[str], notes: list[str]) -> str:
        raise NotImplementedError

    def render(self, results: Results) -> str:
        from wordbench.reports import claims
        from wordbench.reports.comparison import tables

        parts = []
        for table in tables(results, self.metrics, self.baseline):
            notes = [self.escape(note) for note in table.notes[:_MOST_NOTES]]
            if more := len(table.notes) - len(notes):
                notes.append(f"and {more} more")
            legend = [" ".join(self.legend(table)), *map(self.escape, table.remarks)]
            legend = list(filter(None, legend))
            title = self.escape(table.title)
            parts.append(self.frame(title, self.grid(table.variants, table.columns), legend, notes))
            if table.common:
                grid = self.grid(table.variants, table.common)
                parts.append(self.frame(f"{title}, on the items that all cover", grid, [], []))
        if lines := [list(map(self.escape, each)) for each in claims.findings(results)]:
            parts.append(self.frame("claims", self.listing(claims.HEADINGS, lines, ()), [], []))
        return "\n\n".join(parts or ["There are no results."]) + "\n"

    def legend(self, table: "Table") -> Iterator[str]:
        """Explain the marks that the table uses."""
        entries = [entry for column in table.columns + table.common for entry in column.entries]
        if any(entry.margin for entry in entries):
            over = "seeds and items" if any(entry.seeds > 1 for entry in entries) else "items"
            yield self.plus_minus.lstrip() + self.escape(f"is the 95% interval over {over}.")
        if any(entry.tied for entry in entries):
            yield f"{self.tied.format('This')} cannot be told from {self.best.format('the best')}."
        if table.baseline is not None:
            name = self.escape(table.variants[table.baseline])
            yield f"In brackets: against {name}, with {self.dagger} if significant."

    def listing(self, headings: list[str], lines: list[list[str]], right: Container[int]) -> str:
        """Lay out text that is already escaped. Columns that are `right` align that way."""
        from tabulate import tabulate

        if not lines:
            return ""
        alignment = ["right" if number in right else "left" for number in range(len(headings))]
        return tabulate(lines, headings, self.style, disable_numparse=True, colalign=alignment)

    def grid(self, variants: list[str], columns: list["Column"]) -> str:
        body = [
            [self.escape(variant), *(self.cell(column, column.entries[i]) for column in columns)]
            for i, variant in enumerate(variants)
        ]
        headings = ["trainer", *map(self.heading, columns, [None, *columns])]
        height = max(heading.count("\n") for heading in headings)
        headings = ["\n" * (height - heading.count("\n")) + heading for heading in headings]
        return self.listing(headings, body, right=range(1, len(headings)))

    def cell(self, column: "Column", entry: "Entry") -> str:
        if entry.sample is None:
            return entry.absence
        text = column.number(entry.sample.mean)
        if entry.best or entry.tied:
            text = (self.best if entry.best else self.tied).format(text)
        if margin := entry.margin:
            text += self.plus_minus + column.number(margin)
        if entry.versus:
            text += f" ({column.relative(entry)}{self.dagger * entry.differs})"
        if entry.sample.size < entry.seeds:
            text += f" ({entry.sample.size} of {entry.seeds})"
        return text


class Terminal(Tabulated):
    """Plain text, with a star before the best of each column."""

    name = "table"
    suffixes = (".txt",)
    style = "simple"
    best = "*{}"
    tied = "~{}"

    def heading(self, column: "Column", follows: "Column | None") -> str:
        task, metric = self.escape(column.task), self.escape(column.heading).replace(" (", "\n(")
        if column.task == "resources" and column.metric:
            return metric.replace("_", "\n", 1).replace("_", " ")
        if follows and follows.task == column.task:
            return metric
        return f"{task}\n{metric}".replace("[data=", "\n[data=")

    def frame(self, title: str, grid: str, legend: list[str], notes: list[str]) -> str:
        return "\n\n".join(filter(None, [title, grid, "\n".join(legend + notes)]))


class Markdown(Tabulated):
    """GitHub's tables, with the best in bold."""

    name = "markdown"
    suffixes = (".md",)
    style = "pipe"
    best = "**{}**"
    tied = "*{}*"

    def escape(self, text: str) -> str:
        text = super().escape(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        text = re.sub(r"@|#(?=\d)", r"\g<0><!-- -->", text)  # GitHub would mention or link
        # An underscore inside a word, and a bracket that cannot open a link, are already text.
        return re.sub(r"[\\`*|~$]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])", r"\\\g<0>", text)

    def frame(self, title: str, grid: str, legend: list[str], notes: list[str]) -> str:
        listed = "\n".join(f"- {note}" for note in notes)
        return "\n\n".join(filter(None, [f"**{title}**", grid, " ".join(legend), listed]))


class Latex(Tabulated):
    """A table environment for each comparison, with the best in bold."""

    name = "latex"
    suffixes = (".tex",)
    style = "latex_raw"
    best = r"\textbf{{{}}}"
    tied = r"\underline{{{}}}"
    plus_minus = r" $\pm$ "
    dagger = r"$^\dagger$"

    def escape(self, text: str) -> str:
        spelt = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum"}
        spelt |= {"<": "less", ">": "greater", "|": "bar"}
        table = {ord(key): rf"\text{name}{{}}" for key, name in spelt.items()}
        table |= {ord(key): "\\" + key for key in "&%$#_{}"}
        table |= {ord(key): "{" + key + "}" for key in "[*"}  # after \\, these would be arguments
        return super().escape(text).translate(table)

    def frame(self, title: str, grid: str, legend: list[str], notes: list[str]) -> str:
        caption = rf"\caption{{{'. '.join(filter(None, [title, ' '.join(legend)]))}}}"
        comments = [f"% {note}" for note in notes]
        return "\n".join(
            [r"\begin{table}", r"\centering", caption, grid, *comments, r"\end{table}"]
        )
