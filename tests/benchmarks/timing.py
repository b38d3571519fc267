"""The stopwatch that the benchmarks share."""

import time


def timed(work, repeats=1, summary=min):
    """The seconds that `work()` takes, by default in the quickest of several runs; and its result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return summary(times), result


def seconds(work, repeats=1, summary=min):
    return timed(work, repeats, summary)[0]
