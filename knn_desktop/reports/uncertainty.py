"""Intervals, their coverage and filled gaps, in words."""

from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.wording import counted, listed

UNLIKE = "Unlike anything known: it is farther from the table than nearly all its rows."


def filling_sentence(before: Dataset, after: Dataset) -> str:
    """Such as "Filled 19 gaps from the neighbors, in mass, sex."."""
    counts = {column.name: column.missing - after[column.name].missing for column in before.attributes}
    if not (names := [name for name, count in counts.items() if count]):
        return "No attribute has gaps that neighbors can fill."
    return f"Filled {counted(sum(counts.values()), 'gap')} from the neighbors, in {listed(names)}."
