"""Pieces of the one-line notes and refusals."""

from collections.abc import Sequence

LONGEST_QUOTE = 40


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def shown(text: str) -> str:
    """A user's text, short and on one line, with nothing that a terminal would obey."""
    text = text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…"
    return "".join(letter if letter.isprintable() else " " for letter in text)


def quoted(text: str) -> str:
    return f"“{shown(text)}”"


def listed(texts: Sequence[str], most: int = 5, total: int | None = None) -> str:
    """The first few, and how many more there are."""
    some = ", ".join(map(shown, texts[:most]))
    more = (len(texts) if total is None else total) - most
    return f"{some} and {more:,} more" if more > 0 else some


def names(texts: Sequence[str]) -> str:
    return listed([f"“{shown(text)[: LONGEST_QUOTE - 2]}”" for text in texts[:5]], total=len(texts))
