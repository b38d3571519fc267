"""What is fitted to the neighbors' values: their mean, a polynomial, or the local neural net."""

from dataclasses import replace

from knn_desktop.document.document import Document
from knn_desktop.document.edits import SetFields
from knn_desktop.engine import regression
from knn_desktop.engine.learning.process import run_apart
from knn_desktop.engine.settings import Settings
from knn_desktop.options import SETTING_OPTIONS
from knn_desktop.ui.controls import Choice

NET = "net"
DEGREES = {
    0: ("Mean", "The weighted mean of the neighbors' values"),
    1: ("Line (degree 1)", "A line or plane through the neighbors; it can follow a trend past the data"),
    2: ("Parabola (degree 2)", "Follows peaks and valleys, but needs more neighbors"),
    3: ("Cubic (degree 3)", "Bends more freely, and is wild past the data"),
}
HIGHEST_OFFERED = 6


class FitChoice(Choice):
    def __init__(self, document: Document) -> None:
        super().__init__(SETTING_OPTIONS["degree"].label, SETTING_OPTIONS["degree"].tip)
        self._document = document
        self.chosen.connect(self._choose)
        document.settings_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        settings = self._document.project.settings
        degrees = sorted({*range(HIGHEST_OFFERED + 1), settings.degree})
        net = NET, "Local neural net", "Train a small network, and fit a plane to its hidden activations"
        self.offer([*((degree, *DEGREES.get(degree, (f"Degree {degree}", ""))) for degree in degrees), net])
        self.show_key(NET if regression.is_local_net(settings) else settings.degree)

    def _choose(self, key: int | str) -> None:
        document, settings = self._document, self._document.project.settings
        document.jobs.cancel(NET)
        if isinstance(key, int):
            with document.refusals():
                self._apply(regression.with_degree(document.data, _without_net(settings), key))
        else:
            self._train(settings)
        self._refresh()

    def _train(self, settings: Settings) -> None:
        document, data = self._document, self._document.data

        def done(trained: Settings) -> None:
            if document.data is data and document.project.settings is settings:
                self._apply(trained)
            else:
                document.refuse("The table or the settings changed while the network was trained. Try again.")

        document.jobs.start(
            NET,
            lambda progress: run_apart(regression.with_local_net, data, settings, progress=progress),
            done,
            title="Training the network",
        )

    def _apply(self, settings: Settings) -> None:
        k = self._document.project.settings.k
        self._document.do("Change local fit", SetFields({"settings": settings}))
        if settings.k != k:
            self._document.notify(f"k is now {settings.k}: three rows for each term of the fit.")


def _without_net(settings: Settings) -> Settings:
    if not regression.is_local_net(settings):
        return settings
    if settings.lesson and settings.lesson.method == regression.NETWORK_METHOD:
        settings = settings.with_lesson_result(settings.lesson.before)
    return replace(settings, learned_space=None)
