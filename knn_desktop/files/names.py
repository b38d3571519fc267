"""Column names: making them distinct, and what they tell."""

import re
from collections.abc import Sequence

from knn_desktop.engine.labels import tidy
from knn_desktop.files.escape import unescape

TARGET_NAMES = (
    "target",
    "survived",
    "class",
    "species",
    "label",
    "labels",
    "classes",
    "outcome",
    "diagnosis",
)
"""The likeliest first."""
CLASS_WORDS = {"class", "classes", "label", "labels", "species", "category", "cluster", "variety"}
TARGET_WORDS = CLASS_WORDS | {"target", "response", "result", "kind"}
CALENDAR_NAMES = {"year", "month", "day", "weekday", "hour", "minute"}
ID_WORDS = {"id", "uuid", "guid", "identifier"}
ROW_NAMES = {"name", "names", "rowname", "rownames", "surname", "email", "url", "filename"}
REMARK_NAMES = {"comment", "comments", "note", "notes", "remark", "remarks", "description"}
NUMBERING_WORDS = {"number", "no", "nr", "num", "index", "idx", "#", "key"}
NUMBERED_THINGS = {
    *("row", "sample", "record", "case", "serial", "obs", "observation", "subject", "patient"),
    *("order", "invoice", "account", "customer", "student", "ticket", "phone", "s", "sl", "sr"),
}
UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.1")


def words_of(name: str) -> list[str]:
    """PassengerId, passenger_id and “Passenger ID” all give passenger and id."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def distinct_names(written: Sequence[str]) -> list[str]:
    """A blank name becomes `column 3`, and a repeated one `length (2)`."""
    given = [unescape(tidy(name)) for name in written]
    taken = set(given)
    counts: dict[str, int] = {}
    names = []
    for place, name in enumerate(given):
        if not name or name in counts:
            name = stem = name or f"column {place + 1}"
            while name in taken:
                counts[stem] = counts.get(stem, 1) + 1
                name = f"{stem} ({counts[stem]})"
        counts.setdefault(name, 1)
        taken.add(name)
        names.append(name)
    return names
