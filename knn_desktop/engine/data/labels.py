"""When two spellings are one label, and the order of labels."""

import math
import unicodedata
from collections.abc import Sequence

PRESENT = frozenset({"1", "true", "t", "yes", "y", "p", "positive", "present"})
ABSENT = frozenset({"0", "false", "f", "no", "n", "negative", "absent"})
FULL_WIDTH = {0x3000: " ", **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}}


def narrow(text: str) -> str:
    """The text with ordinary letters and digits for full-width ones. NFKC would also make 102 of 10²."""
    return text if text.isascii() else text.translate(FULL_WIDTH)


def tidy(label: str) -> str:
    """The label with one Unicode form and single spaces."""
    return " ".join(unicodedata.normalize("NFC", label).split())


def folded(label: str) -> str:
    """The label as it compares when letter case, width and a closing period do not count either."""
    label = tidy(narrow(label)).casefold()
    return label[:-1] if label.endswith(".") and label[-2:-1].isalpha() else label


def as_number(label: str) -> float:
    """The finite number that the label spells, or NaN."""
    try:
        number = float(label if label.isascii() else narrow(label))
    except ValueError:
        return math.nan
    return number if math.isfinite(number) and "_" not in label else math.nan


def positions(wanted: Sequence[str], among: Sequence[str]) -> list[int | None]:
    """Where each wanted label stands: as spelled, else in another width or case, else as the same number."""
    found: list[int | None] = [None] * len(wanted)
    for key in (str, narrow, folded, as_number):
        if None not in found:
            break
        indices: dict[object, int | None] = {}
        for index, label in enumerate(among):
            form = key(label)
            if form == form:
                indices[form] = None if form in indices else index
        found = [
            indices.get(key(label)) if at is None else at for label, at in zip(wanted, found, strict=True)
        ]
    return found


def name_order(labels: Sequence[str]) -> list[int]:
    """The positions of the labels, sorted by name; by value if all are numbers, so that 2 precedes 10."""
    if any(math.isnan(as_number(label)) for label in labels):
        return sorted(range(len(labels)), key=labels.__getitem__)
    return sorted(range(len(labels)), key=lambda index: (as_number(labels[index]), labels[index]))
