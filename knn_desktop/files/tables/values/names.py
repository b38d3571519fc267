"""Column names: making them distinct, and what they tell."""

import re
from collections.abc import Sequence
from itertools import takewhile

from knn_desktop.engine.data.labels import narrow, tidy
from knn_desktop.files.tables.values.escape import unescape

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
EVENT_WORDS = {
    *("churn", "churned", "attrition", "default", "defaulted", "fraud", "spam", "exited", "survived"),
    *("purchased", "approved", "readmitted", "outcome", "diagnosis", "target"),
}
"""In the name of a column of a few classes, these suggest the target."""
AMOUNT_WORDS = {"price", "saleprice", "msrp", "medv", "mpg", "salary", "wage", "sales", "charges", "target"}
"""Likewise for a column of numbers."""
PLAIN_FILE_WORDS = {
    "data",
    "table",
    "train",
    "training",
    "test",
    "set",
    "sample",
    "new",
    "group",
    "copy",
    "of",
}
CALENDAR_NAMES = {"year", "month", "day", "weekday", "hour", "minute"}
ID_WORDS = {"id", "uuid", "guid", "identifier"}
ROW_NAMES = {"name", "names", "rowname", "rownames", "surname", "email", "url", "filename"}
REMARK_NAMES = {"comment", "comments", "note", "notes", "remark", "remarks", "description"}
NUMBERING_WORDS = {"number", "no", "nr", "num", "index", "idx", "#", "key"}
NUMBERED_THINGS = {
    *("row", "sample", "record", "case", "serial", "obs", "observation", "subject", "patient"),
    *("order", "invoice", "account", "customer", "student", "ticket", "phone", "s", "sl", "sr", "code"),
}
UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.1")


def words_of(name: str) -> list[str]:
    """The name's words: PassengerId, passenger_id and “Passenger ID” all give passenger and id."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", narrow(name)).casefold())


def is_in_file_name(name: str, stem: str) -> bool:
    """Whether a file is named after a column: mpg in auto-mpg, or quality in winequality-red.

    In sales_by_region, the region is only what the sales depend on.
    """
    words = [*takewhile(lambda word: word not in ("by", "per", "vs", "from", "with"), words_of(stem))]
    key = "".join(words_of(name))
    if len(key) < 3 or key in PLAIN_FILE_WORDS or key.isdigit():
        return False
    runs = ("".join(words[start:end]) for end in range(len(words) + 1) for start in range(end))
    return any(key in (run, run.removesuffix("s")) or (len(key) > 5 and run.endswith(key)) for run in runs)


def distinct_names(written: Sequence[str]) -> list[str]:
    """A blank name becomes `column 3`, and a repeated one `length (2)`."""
    given = [unescape(tidy(name)) for name in written]
    taken = set(given)
    counts: dict[str, int] = {}
    names = []
    for index, name in enumerate(given):
        if not name or name in counts:
            name = stem = name or f"column {index + 1}"
            while name in taken:
                counts[stem] = counts.get(stem, 1) + 1
                name = f"{stem} ({counts[stem]})"
        counts.setdefault(name, 1)
        taken.add(name)
        names.append(name)
    return names
