"""Filling gaps from the neighbors, as one step."""

from functools import partial

from knn_desktop.document.document import Document
from knn_desktop.document.history import SetTable
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.imputation import fill_gaps
from knn_desktop.reports.uncertainty import filling_sentence


def fill_table_gaps(document: Document) -> None:
    data = document.data

    def done(filled: Dataset) -> None:
        if filled is not data:
            document.do("Fill gaps", SetTable(filled))
        document.notify(filling_sentence(data, filled))

    document.prepare("Filling gaps", partial(fill_gaps, data, document.project.settings), done)
