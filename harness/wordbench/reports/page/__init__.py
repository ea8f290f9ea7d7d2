"""The HTML report."""

from wordbench.results import ReportFormat, Results


class Html(ReportFormat):
    """One file that opens offline, with sortable tables, charts, failures and provenance."""

    name = "html"
    suffixes = (".html", ".htm")

    @property
    def brief(self) -> bool:
        return not self.metrics

    def render(self, results: Results) -> str:
        from wordbench.reports.page.document import document

        return document(results, self.metrics, self.baseline)
