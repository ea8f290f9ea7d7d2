"""Progress on standard error: bars on a terminal, and a line for each step that ends."""

import functools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wordbench.engine.workers import Progress, Withdrawn

if TYPE_CHECKING:
    import rich.progress


class Display:
    """Steps may run side by side, in threads."""

    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet
        self._turn = threading.Lock()

    @contextmanager
    def step(self, title: str) -> Iterator[Progress]:
        """Show a step while it runs, and yield the function that moves its bar."""
        if self.quiet:
            yield lambda share: None
            return
        with self._turn:
            bars = self._bars
            bar = bars.add_task(title, total=None)
            bars.start()
        started, ending = time.perf_counter(), "failed"
        try:
            yield lambda share: bars.update(bar, total=1, completed=share)
            ending = f"{time.perf_counter() - started:.1f} s"
        except Withdrawn as reason:
            ending = str(reason)
            raise
        finally:
            with self._turn:
                bars.remove_task(bar)
                if not bars.tasks:
                    bars.live.stop()
                bars.console.print(f"{title}: {ending}", soft_wrap=True)

    @functools.cached_property
    def _bars(self) -> "rich.progress.Progress":
        from rich import console, progress

        screen = console.Console(stderr=True, markup=False, highlight=False, emoji=False)
        return progress.Progress(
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
