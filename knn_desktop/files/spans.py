"""Many texts as spans of one UTF-8 buffer, so that numpy can work on them without a string for each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knn_desktop.engine.arrays import Ints

Bytes = NDArray[np.uint8]


def as_bytes(text: str) -> Bytes:
    return np.frombuffer(text.encode("utf-8", "replace"), np.uint8)


@dataclass(frozen=True)
class Spans:
    """At least one byte of the buffer follows each span."""

    buffer: Bytes
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> Spans:
        buffer = as_bytes("\n".join([*texts, ""]))
        ends = np.flatnonzero(buffer == ord("\n"))
        if len(ends) > len(texts):
            ends = ends[np.cumsum([text.count("\n") + 1 for text in texts]) - 1]
        return cls.ending_at(buffer, ends)

    @classmethod
    def ending_at(cls, buffer: Bytes, ends: Ints) -> Spans:
        """The buffer, cut at these bytes."""
        return cls(buffer, np.append(0, ends + 1)[:-1], ends)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: slice | np.ndarray) -> Spans:
        return Spans(self.buffer, self.starts[which], self.ends[which])

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    def leading(self, count: int) -> Bytes:
        """Each text's first bytes, as (count, texts), with zeros past its end. `count` is below 256."""
        found = np.empty((count, len(self)), np.uint8)
        for place, row in enumerate(found):
            self.buffer[min(place, len(self.buffer) - 1) :].take(self.starts, out=row, mode="clip")
        lengths = np.minimum(self.lengths, count).astype(np.uint8)
        return found * (np.arange(count, dtype=np.uint8)[:, None] < lengths)

    def joined(self) -> str:
        """With a line end after each text."""
        sizes = self.lengths + 1
        stops = np.cumsum(sizes)
        places = np.repeat(self.ends + 1 - stops, sizes)
        places += np.arange(len(places))
        picked = self.buffer.take(places)
        picked[stops - 1] = ord("\n")
        return str(picked.data, "utf-8")

    def texts(self) -> list[str]:
        texts = self.joined().split("\n")
        texts.pop()
        if len(texts) == len(self):
            return texts
        # Some text has several lines.
        spans = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        return [str(self.buffer.data[start:end], "utf-8") for start, end in spans]
