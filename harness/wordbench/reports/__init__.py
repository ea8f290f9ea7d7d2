"""The built-in report formats. They register as any plugin's would."""

from wordbench.hooks import Register, hookimpl


@hookimpl
def register_formats(register: Register) -> None:
    from wordbench.reports.rows import Csv, Json
    from wordbench.reports.text import Latex, Markdown, Terminal

    for each in (Terminal, Markdown, Latex, Csv, Json):
        register(each)
