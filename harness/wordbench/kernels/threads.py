"""Share a stream of jobs among threads that run kernels."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")


def run_threads(work: Callable[[int, Job], object], jobs: Iterable[Job], threads: int) -> None:
    """Call `work(thread_number, job)` for each job. The first error stops every thread."""
    remaining = iter(jobs)
    turn, stopped = threading.Lock(), threading.Event()

    def drain(thread: int) -> None:
        try:
            while not stopped.is_set():
                with turn:
                    try:
                        job = next(remaining)
                    except StopIteration:
                        return
                work(thread, job)
        finally:
            stopped.set()

    with ThreadPoolExecutor(threads) as pool:
        others = [pool.submit(drain, thread) for thread in range(1, threads)]
        drain(0)
        for other in others:
            other.result()
