import itertools
import statistics
import time

import pytest


@pytest.fixture
def race(benchmark):
    """Time our function and a peer's in turn, and record the ratio.

    Going first is worth up to 8%, so the order alternates and both orders weigh the same.
    """

    def race(ours, theirs, rounds=5):
        ours()  # compiles
        peer_seconds, peer_results = [], []
        peer_goes = itertools.cycle([True, False, False, True])  # before ours, then after it

        def peers_turn():
            if next(peer_goes):
                started = time.perf_counter()
                peer_results.append(theirs())
                peer_seconds.append(time.perf_counter() - started)

        result = benchmark.pedantic(ours, setup=peers_turn, teardown=peers_turn, rounds=rounds)
        ratios = [
            peer / own for peer, own in zip(peer_seconds, benchmark.stats.stats.data, strict=True)
        ]
        by_order = [statistics.median(each) for each in (ratios[::2], ratios[1::2]) if each]
        benchmark.extra_info.update(
            peer_seconds=statistics.median(peer_seconds),
            times_faster=statistics.geometric_mean(by_order),
        )
        print(benchmark.name, benchmark.extra_info)
        return result, peer_results[-1]

    return race
