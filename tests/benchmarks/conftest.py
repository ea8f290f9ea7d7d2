import statistics
import time

import pytest


@pytest.fixture
def race(benchmark):
    """Time our function and a peer's in turn, and record the median ratio."""

    def race(ours, theirs, rounds=5):
        ours()  # compiles
        peer_seconds, peer_results = [], []

        def peers_turn():
            started = time.perf_counter()
            peer_results.append(theirs())
            peer_seconds.append(time.perf_counter() - started)

        result = benchmark.pedantic(ours, setup=peers_turn, rounds=rounds)
        ratios = [
            peer / own for peer, own in zip(peer_seconds, benchmark.stats.stats.data, strict=True)
        ]
        benchmark.extra_info.update(
            peer_seconds=statistics.median(peer_seconds), times_faster=statistics.median(ratios)
        )
        print(benchmark.name, benchmark.extra_info)
        return result, peer_results[-1]

    return race
