"""Edits that add noise to the open table."""

from functools import partial

from knn_desktop.document.document import PREPARE_WAIT, Document
from knn_desktop.document.edits.dependents import in_every_panel, settings_for
from knn_desktop.document.history import SetFields, SetTable
from knn_desktop.engine.data.dataset import Dataset
from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.engine.synthetic import noise

NOISE = "noise"
"""The key of the jobs."""


def add_noise(document: Document, attributes: int, wrong_share: float, seed: int) -> None:
    """Adds so many attributes of pure noise, and gives that share of the rows a wrong target."""
    data = document.data
    count = len(noise.noise_attributes(data)) + attributes

    def work(_: Progress) -> Dataset:
        return noise.with_noise_attributes(noise.with_wrong_labels(data, wrong_share, seed), count, seed)

    document.prepare("Adding noise", work, lambda noisy: _set_table(document, "Add noise", noisy), NOISE)


def set_noise_attributes(document: Document, count: int) -> None:
    """Adds or removes attributes of pure noise, until there are so many."""
    data = document.data

    def done(noisy: Dataset) -> None:
        if document.data is data:
            _set_table(document, "Change noise attributes", noisy)

    document.jobs.start(NOISE, lambda _: noise.with_noise_attributes(data, count), done, wait=PREPARE_WAIT)


def _set_table(document: Document, step: str, data: Dataset) -> None:
    # Taking noise away may leave only attributes that weigh nothing.
    follow = partial(settings_for, old=document.data, new=data, resets_zeros=True)
    document.do(step, SetTable(data), SetFields(in_every_panel(document.project, follow)), joins=True)
