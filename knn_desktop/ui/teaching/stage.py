"""The stage: the full screen, with only the plot, k, the verdict and a caption."""

import html
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QApplication, QBoxLayout, QMainWindow, QMenu, QSizePolicy, QSplitter, QWidget

from knn_desktop.document.document import Document
from knn_desktop.engine.knn.explanation import Explanation
from knn_desktop.figures.scene import contrasted
from knn_desktop.reports.sentences import vote_sentence
from knn_desktop.ui.panels.settings import KControl
from knn_desktop.ui.panels.sidebar import QUESTION
from knn_desktop.ui.panels.status_bar import PROGRESS_MS
from knn_desktop.ui.panels.step_bar import FIRST_RUN, step_forward
from knn_desktop.ui.panels.vote import Verdict
from knn_desktop.ui.tabs.drawer import Drawer
from knn_desktop.ui.teaching.compare_panels import ComparePanels
from knn_desktop.ui.teaching.lesson_player import Examples
from knn_desktop.ui.widgets.controls import LazyView, action
from knn_desktop.ui.widgets.labels import OneLine, Paragraph
from knn_desktop.ui.widgets.layouts import hbox, vbox

LEAST_SCALE, PLAIN_HEIGHT = 1.3, 600
"""Type grows by this much at least, and by the screen's height over that one."""
MOST_CLICKS = 12
"""A page's run with more frames is played by one click, and left by the next."""
COLUMN_SHARE = 0.32
Direction = QBoxLayout.Direction


class Caption(QWidget):
    """Rich text, of which it shows the paragraphs that fit, or else the words."""

    def __init__(self) -> None:
        super().__init__()
        self._html = ""
        self._fitted: tuple[object, QTextDocument] | None = None
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_html(self, text: str) -> None:
        if text != self._html:
            self._html = text
            self.update()

    def shown(self) -> QTextDocument:
        inputs = self._html, self.size(), self.font()
        if self._fitted is None or self._fitted[0] != inputs:
            self._fitted = inputs, self._fit()
        return self._fitted[1]

    def _fit(self) -> QTextDocument:
        text = QTextDocument()
        text.setDefaultFont(self.font())
        text.setDocumentMargin(0)
        text.setHtml(self._html)
        text.setTextWidth(self.width())
        cursor, keep = QTextCursor(text), QTextCursor.MoveMode.KeepAnchor
        has_heading = text.blockCount() > 1 and not text.firstBlock().text().endswith((".", "?", "!"))
        if has_heading and self.height() < 6 * self.fontMetrics().height():
            cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock)
            cursor.deleteChar()  # the heading runs in
            cursor.insertText(".  ")
        for _ in range(text.characterCount()):
            if text.size().height() <= self.height() or text.characterCount() <= 3:
                break
            cursor.movePosition(QTextCursor.MoveOperation.End)
            table = text.frameAt(cursor.block().position() - 1)
            if isinstance(table, QTextTable) and cursor.atBlockStart():
                table.removeRows(0, table.rows())
            elif isinstance(table, QTextTable):
                cursor.movePosition(QTextCursor.MoveOperation.StartOfBlock, keep)
                cursor.removeSelectedText()
            elif text.blockCount() > 1:
                cursor.select(QTextCursor.SelectionType.BlockUnderCursor)
                if not cursor.hasSelection():
                    cursor.movePosition(QTextCursor.MoveOperation.PreviousCharacter, keep)
                cursor.removeSelectedText()
            else:
                cursor.movePosition(QTextCursor.MoveOperation.PreviousWord, keep, 2)
                cursor.insertText("…")
        return text

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.shown().drawContents(painter)


class StagePanel(LazyView):
    """The caption, k and the verdict: in a column beside the plot, or in a strip under it."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.caption, self.k = Caption(), KControl(document)
        self.k.slider.setObjectName("stage")
        self.verdict, self.sentence = Verdict(), Paragraph(2, muted=True)
        self._answer = QWidget()
        vbox(self.verdict, self.sentence, parent=self._answer, spacing=0)
        self.counter = OneLine(muted=True, cut=Qt.TextElideMode.ElideMiddle)
        self._box = vbox(vbox(self.counter, (self.caption, 1), spacing=4), self.k, self._answer, parent=self)
        self.is_column = self._has_canvas = True
        for signal in (document.analysis.vote_changed, document.hiding_changed, document.playback.changed):
            signal.connect(self.follow)

    def lay_out(self, is_column: bool, has_canvas: bool) -> None:
        self._has_canvas = has_canvas
        self.is_column, line = is_column, self.fontMetrics().height()
        self._box.setDirection(Direction.TopToBottom if is_column else Direction.LeftToRight)
        self._box.setContentsMargins(*((line,) * 4 if is_column else (line, 3, line, 3)))
        self._box.setSpacing(line)
        for index, stretch in enumerate((1, 0, 0) if is_column else (8, 6, 3)):
            self._box.setStretch(index, stretch)
        self.k.set_in_one_line(not is_column)
        self.caption.setMinimumHeight(3 * line + 2)
        self.sentence.setVisible(is_column)
        self._answer.setVisible(is_column or not self._document.project.compared)  # each panel tells its own
        self.follow()

    def refresh(self) -> None:
        document, analysis = self._document, self._document.analysis
        hides = document.hides_answer
        fitted, case = analysis.fitted_for_vote, analysis.case
        vote = (case.vote if case else analysis.vote) or Explanation()
        is_told = document.playback.name in (None, FIRST_RUN) and not document.playback.withholds_answer
        self.verdict.setVisible(self._has_canvas or bool(len(vote)))  # its ? is about the probe
        if fitted is None or hides or not len(vote) or not is_told:
            self.verdict.show_vote(Explanation(), None, None)
            self.sentence.setText(QUESTION if hides else "")
            return
        model = fitted.projection.model if case else fitted.projection.map_model
        self.verdict.show_vote(vote, model, fitted)
        self.sentence.setText(vote_sentence(vote, model))


class Stage(QObject):
    def __init__(
        self,
        document: Document,
        window: QMainWindow,
        panels: ComparePanels,
        drawer: Drawer,
        examples: Examples,
        panes: QSplitter,
    ) -> None:
        """It gives the window its central widget: the `panes`, with its own panel beside or under them."""
        super().__init__(window)
        self._document, self._window, self._panels = document, window, panels
        self._drawer, self._examples = drawer, examples
        self.off_stage: Sequence[QWidget] = ()
        """What it hides."""
        self.panel: StagePanel | None = None
        self._usual_font, self._usual_state = QApplication.font(), window.windowState()
        self._usual_geometry = window.geometry()
        self.whole = QWidget()
        self._usual = panes
        self._box = hbox((self._usual, 1), parent=self.whole, spacing=0)
        window.setCentralWidget(self.whole)
        self.toggle = action(
            self, "Prese&nt", self._follow_toggle, "F5", tip="Fill the screen, for a lecture"
        )
        self.toggle.setCheckable(True)
        self._turns = [
            action(self, "Turn the Page", partial(self._turn, step), key)
            for key, step in (("PgDown", 1), ("PgUp", -1), ("Right", 1), ("Left", -1))
        ]
        self._leave = action(self, "Leave the Stage", self.leave, "Esc")
        self._blank = action(self, "Blank the Screen", self._toggle_blank, "B")
        self._arranging = QTimer(self, singleShot=True)  # not in the midst of a layout
        self._arranging.timeout.connect(self._arrange)
        self._reporting = QTimer(self, interval=PROGRESS_MS)
        self._reporting.timeout.connect(self._report_progress)

    @property
    def is_on(self) -> bool:
        return self.toggle.isChecked()

    def leave(self) -> None:
        if self.is_on:
            self.toggle.trigger()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.Hide):
            self._arranging.start()
        return False

    def _build(self) -> StagePanel:
        document, panel = self._document, StagePanel(self._document)
        self._box.addWidget(panel)
        for watched in (self.whole, self._drawer.pages):
            watched.installEventFilter(self)
        for signal in (document.opened, self._panels.arranged, self._drawer.fill.toggled):
            signal.connect(self._arranging.start)
        for signal in (
            self._examples.written,
            document.analysis.scores_changed,
            document.settings_changed,
            document.playback.changed,
        ):
            signal.connect(self._write_caption)
        document.jobs.changed.connect(self._follow_writes)
        return panel

    def _follow_writes(self) -> None:
        if not (self.is_on and self._document.writes.is_busy):
            self._reporting.stop()
        elif not self._reporting.isActive():
            self._reporting.start()

    def _report_progress(self) -> None:
        """Tells how far an export or a save has come, since the status bar is hidden."""
        if self.is_on and (job := self._document.jobs.shown):
            self._document.notify(f"{job.title}… {job.fraction:.0%}")

    def _follow_toggle(self) -> None:
        window, is_on = self._window, self.is_on
        self.panel = self.panel or self._build()
        # The keys of a hidden menu bar do nothing, so the window takes them.
        keys = [each for menu in window.menuBar().findChildren(QMenu) for each in menu.actions()]
        # Whole menus are in the bar's overflow menu. One would bring Spray's key back, and spoil Blank's.
        titles = window.menuBar().actions()
        keys = [each for each in keys if each not in titles and each.shortcut() != self._blank.shortcut()]
        for each in (*keys, *self._turns, self._leave, self._blank):
            window.addAction(each) if is_on else window.removeAction(each)
        self.whole.show()
        if is_on:
            self._usual_state, self._usual_geometry = window.windowState(), window.geometry()
            # Its size hint lags the type's return to normal, and would widen it.
            if sidebar := self._usual.widget(self._usual.count() - 1):
                sidebar.setMinimumWidth(sidebar.minimumSizeHint().width())
        else:
            window.setWindowState(self._usual_state)
        # What goes is hidden first, and what comes is shown last, so that the window never has to grow.
        self._show_usual_parts(False)
        self.panel.hide()
        policy = QSizePolicy.Policy.Ignored if is_on else QSizePolicy.Policy.Expanding
        self._usual.setSizePolicy(policy, policy)
        scale = max(LEAST_SCALE, window.screen().size().height() / PLAIN_HEIGHT) if is_on else 1
        font = QFont(self._usual_font)
        font.setPointSizeF(font.pointSizeF() * scale)
        QApplication.setFont(font)
        self._panels.set_on_stage(is_on)
        self._show_usual_parts(not is_on)
        self._arrange()
        self.panel.setVisible(is_on)
        if is_on:
            window.setWindowState(Qt.WindowState.WindowFullScreen)
        elif not window.isMaximized():
            window.setGeometry(self._usual_geometry)
        self._panels.canvases[self._document.project.panel].setFocus()

    def _toggle_blank(self) -> None:
        self.whole.setVisible(not self.whole.isVisible())
        self._panels.canvases[self._document.project.panel].setFocus()

    def _show_usual_parts(self, shown: bool) -> None:
        for widget in self.off_stage:
            widget.setVisible(shown)
        self._examples.show_text(shown)

    def _arrange(self) -> None:
        """Puts the panel on the side that leaves the data larger."""
        if self.panel is None or not self.is_on:
            return
        room = self.whole.size()
        column, strip = round(COLUMN_SHARE * room.width()), 4 * self.panel.fontMetrics().height()
        beside, under = (self._panels.plot_size(room - each) for each in (QSize(column, 0), QSize(0, strip)))
        is_column = beside >= 0.95 * under and not self._drawer.pages.isVisible()
        if self._drawer.fill.isChecked():  # a table does not speak for itself
            is_column = self._examples.open_guide is not None
        self._box.setDirection(Direction.LeftToRight if is_column else Direction.TopToBottom)
        self.panel.setMinimumWidth(column if is_column else 0)
        self.panel.lay_out(is_column, not self._drawer.fill.isChecked())
        self._write_caption()

    def _write_caption(self) -> None:
        if self.panel is None or not self.is_on:
            return
        document, lesson = self._document, self._examples.open_guide
        for arrow in self._turns[2:]:  # with nothing to turn, the arrows move the probe
            arrow.setEnabled(lesson is not None or document.playback.name is not None)
        self.panel.counter.setVisible(lesson is not None and self.panel.is_column)
        if lesson is not None:
            self.panel.counter.setText(f"{lesson.title.text()} · {lesson.counter.text()}")
            self.panel.caption.show_html(lesson.text.text())
            return
        scores, project = document.analysis.scores, document.project
        facts = [contrasted(project.panels)[0]]
        if not project.compared:
            facts = [project.settings.describe(document.data), *(scores.plain.split(" · ") if scores else ())]
        lines = [f"<b>{html.escape(document.name)}</b>", *map(html.escape, facts)]
        self.panel.caption.show_html("".join(f"<p>{line}</p>" for line in lines if line))

    def _turn(self, step: int) -> None:
        """Goes through an open run's frames, and past its ends through a page's answer and the pages."""
        playback, guide = self._document.playback, self._examples.open_guide
        is_pages_run = guide is not None and guide.page is not None and guide.page.run == playback.name
        has_frame = playback.name is not None and 0 <= playback.index + step < playback.length
        is_long = is_pages_run and playback.length > MOST_CLICKS
        if has_frame and not is_long:
            playback.step(step)
        elif has_frame and step > 0 and not playback.is_playing:
            playback.play()
        elif playback.name is not None and not is_pages_run:
            playback.close()
        elif guide is not None and guide.poses_question and step > 0:
            self._document.hide_answer(False)
        elif guide is not None:
            (guide.next if step > 0 else guide.back).click()
        elif step > 0:
            step_forward(self._document)
