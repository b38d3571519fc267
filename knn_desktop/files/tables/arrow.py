"""Arrays of strings in pyarrow, which is imported with the first file so that no launch waits for it.

Values go to and from numpy as buffers, since `pyarrow.array` and `to_numpy` import pandas wherever it is
installed, and that takes longer than reading most files.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from knn_desktop.engine.runtime.arrays import Floats, Ints, Mask

Strings = Any
"""A `pyarrow.StringArray` with no nulls."""
FLOAT = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
SWAPPED_MARKS = bytes.maketrans(b",.", b".,")


def compute(function: str, *arguments: Any) -> Any:
    """The result of the function in `pyarrow.compute`."""
    import pyarrow.compute

    return getattr(pyarrow.compute, function)(*arguments)


def _from_buffers(type_name: str, length: int, *buffers: Any) -> Any:
    import pyarrow as pa

    return pa.Array.from_buffers(pa.type_for_alias(type_name), length, [None, *map(pa.py_buffer, buffers)])


def to_numpy(array: Any, dtype: DTypeLike) -> np.ndarray:
    array = array.cast(np.dtype(dtype).name)
    return np.frombuffer(array.buffers()[1] or b"", dtype)[array.offset : array.offset + len(array)]


def to_strings(texts: Iterable[str]) -> Strings:
    texts = ["", *texts]  # so that the offsets start at 0
    data = "".join(texts).encode("utf-8", "replace")
    encoded = texts if data.isascii() else (text.encode("utf-8", "replace") for text in texts)
    offsets = np.fromiter(map(len, encoded), np.int32, len(texts)).cumsum(dtype=np.int32)
    return _from_buffers("string", len(texts) - 1, offsets, data)


def from_numpy(values: np.ndarray) -> Any:
    return _from_buffers(values.dtype.name, values.size, np.ascontiguousarray(values).ravel())


def take(texts: Strings, indices: Ints) -> Strings:
    return texts.take(from_numpy(indices))


def concatenate(arrays: list[Any]) -> Any:
    import pyarrow as pa

    return pa.concat_arrays(arrays)


def factorize(array: Any) -> tuple[list[Any], Ints]:
    """The distinct values in the order that they come, and each value's index among them."""
    encoded = array.dictionary_encode()
    return encoded.dictionary.to_pylist(), to_numpy(encoded.indices, np.int32)


def joined(texts: Strings) -> bytes:
    """The texts run together, which is far quicker to search than each of them. Not for a slice."""
    return texts.buffers()[2].to_pybytes()


def without_leading_spaces(texts: Strings) -> Strings:
    """The texts, copied only if any starts with a space. Not for a slice."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32, len(texts))
    has_any = data.size and (np.frombuffer(data, np.uint8).take(starts, mode="clip") == ord(" ")).any()
    return compute("ascii_ltrim", texts, " ") if has_any else texts


def is_filled(texts: Strings) -> Mask:
    """Which texts have more than white space."""
    return _lengths(compute("utf8_ltrim_whitespace", texts)) > 0


def matches(texts: Strings, pattern: str) -> Mask:
    return to_numpy(compute("match_substring_regex", texts, pattern), np.uint8) > 0


def parse_floats(texts: Strings, mark: str) -> Floats:
    """The texts as floats, with NaN for any that is not a plain number such as -12.75 or 1.5e-03."""
    if mark == ",":
        texts = _from_buffers(
            "string", len(texts), texts.buffers()[1], joined(texts).translate(SWAPPED_MARKS)
        )
    data = np.frombuffer(texts.buffers()[2], np.uint8)
    if data.min(initial=255) <= ord(" "):
        texts = compute("ascii_trim_whitespace", texts)
    is_plain = _lengths(texts) > 0
    if data.max(initial=0) > ord("9"):
        is_plain &= _lengths(compute("ascii_ltrim", texts, "0123456789.eE+-")) == 0
    try:
        return _cast_where(is_plain, texts)
    except ValueError:
        # One text such as - or 1-2 fails the whole cast. The exact test takes several times as long.
        return _cast_where(matches(texts, FLOAT), texts)


def _cast_where(chosen: Mask, texts: Strings) -> Floats:
    if chosen.all():
        return to_numpy(texts, float)
    numbers = np.full(len(texts), np.nan)
    numbers[chosen] = to_numpy(take(texts, np.flatnonzero(chosen)), float)
    return numbers


def _lengths(texts: Strings) -> Ints:
    return to_numpy(compute("binary_length", texts), np.int32)
