"""The built-in report formats. They register as any plugin's would."""

from wordbench.hooks import Register, hookimpl


@hookimpl
def register_formats(register: Register) -> None:
    from wordbench.reports.exports import Baseline, BiggerIsBetter, PytestBenchmark, SmallerIsBetter
    from wordbench.reports.page import Html
    from wordbench.reports.rows import Csv, Json
    from wordbench.reports.text import Latex, Markdown, Terminal

    for_people = Terminal, Markdown, Latex, Html
    for_programs = Csv, Json, Baseline, PytestBenchmark, BiggerIsBetter, SmallerIsBetter
    for each in (*for_people, *for_programs):
        register(each)
