"""The spellings of a missing value."""

from collections.abc import Collection

SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv"}
EVERYWHERE = frozenset({"", "?", "n/a", "null", "nan", "<na>", "\\n", *SPREADSHEET_ERRORS})
DOUBTFUL = frozenset({"na", "none"})
"""Missing among numbers, but perhaps North America, or no garage, among categories."""
INFINITIES = {sign + word for sign in ("", "+", "-", "−") for word in ("inf", "infinity", "∞")}
AMONG_NUMBERS = EVERYWHERE | DOUBTFUL | INFINITIES | {"-", "--", "–", "—", ".", "n.a.", "nat", "missing"}


def is_missing_number(text: str) -> bool:
    return text.strip().lower() in AMONG_NUMBERS


def is_missing_label(text: str, gaps: Collection[str] = ()) -> bool:
    """`gaps` are the doubtful words that count as missing too."""
    text = text.strip()
    return (text.lower() in EVERYWHERE and text != "Nan") or (bool(gaps) and doubtful_word(text) in gaps)


def doubtful_word(text: str) -> str | None:
    """The entry of DOUBTFUL that the text spells. Na is sodium."""
    text = text.strip()
    return text.lower() if text.lower() in DOUBTFUL and text != "Na" else None
