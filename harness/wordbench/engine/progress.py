"""Progress on standard error: a bar on a terminal, and a line for each step that ends."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from wordbench.engine.workers import Progress


class Display:
    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet

    @contextmanager
    def step(self, title: str) -> Iterator[Progress]:
        """Show a step while it runs, and yield the function that moves its bar."""
        if self.quiet:
            yield lambda share: None
            return
        from rich import console, progress

        screen = console.Console(stderr=True, markup=False, highlight=False, emoji=False)
        bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=screen,
            transient=True,
            refresh_per_second=2,  # it shares the cores with what is being timed
            redirect_stdout=False,
            disable=not (screen.is_terminal or screen.is_jupyter),
        )
        bar = bars.add_task(title, total=None)
        started, ending = time.perf_counter(), "failed"
        try:
            with bars:
                yield lambda share: bars.update(bar, total=1, completed=share)
            ending = f"{time.perf_counter() - started:.1f} s"
        finally:
            screen.print(f"{title}: {ending}", soft_wrap=True)
