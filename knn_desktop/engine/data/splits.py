"""A division of the rows into training and test rows, and the divisions that go by time."""

from typing import NamedTuple

import numpy as np

from knn_desktop.engine.runtime.arrays import Floats, Ints

TIME_BLOCKS = 6
GROUP_PARTS = 5


class Split(NamedTuple):
    """Ascending positions in the table."""

    training: Ints
    test: Ints


def time_blocks(times: Floats) -> Ints:
    """The block of each time, from 0. Blocks are equal but for the first, which takes the remainder;
    rows of one time stay together, in the later block."""
    if len(times) < 2:
        return np.zeros(len(times), np.intp)
    blocks = min(TIME_BLOCKS, len(times))
    ordered, size = np.sort(times), len(times) // blocks
    starts = np.unique(ordered[len(times) - size * np.arange(1, blocks)])
    if starts[-1] == ordered[0]:  # nearly all rows have the first time
        starts = ordered[ordered > ordered[0]][:1]
    return starts[starts > ordered[0]].searchsorted(times, "right")


def splits_in_time(rows: Ints, times: Floats, groups: Ints | None = None) -> list[Split]:
    """Each block of the rows but the first, with all rows before it. `times` and `groups` are the rows'.

    A block whose groups have earlier rows is tested in parts, each without the earlier rows of its groups.
    """
    blocks, splits = time_blocks(times), []
    for block in range(1, blocks.max(initial=0) + 1):
        earlier, test = blocks < block, blocks == block
        if groups is None or not np.isin(groups[test], groups[earlier]).any():
            splits.append(Split(rows[earlier], rows[test]))
            continue
        tested = np.unique(groups[test])
        for part in range(GROUP_PARTS):
            is_held_out = np.isin(groups, tested[part::GROUP_PARTS])
            splits.append(Split(rows[earlier & ~is_held_out], rows[test & is_held_out]))
    return [split for split in splits if len(split.training) and len(split.test)]
