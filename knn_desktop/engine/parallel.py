"""Large work in blocks, on every core. numpy and scipy release the interpreter while they compute."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from knn_desktop.engine.errors import Progress, unwatched

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_blocks(
    work: Callable[[slice], None], total: int, size: int, progress: Progress = unwatched, threads: int = CORES
) -> None:
    """Calls `work` on slices of at most `size` that cover `total`; `progress` can cancel between them."""
    size = max(size, 1)
    blocks = [slice(start, min(start + size, total)) for start in range(0, total, size)]
    if len(blocks) == 1 or threads == 1:
        for block in blocks:
            work(block)
            progress(block.stop / total)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        for block, _ in zip(blocks, pool.map(work, blocks), strict=True):
            progress(block.stop / total)
    finally:
        pool.shutdown(cancel_futures=True)
