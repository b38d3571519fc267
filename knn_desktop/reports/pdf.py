"""A report as a PDF of A4 pages."""

import io
import re
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from fpdf import FPDF
from fpdf.enums import TableBordersLayout, TableBorderStyle, TableCellStyle
from matplotlib import get_data_path
from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from knn_desktop.engine.runtime.progress import Progress
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.export import Rendered, fonts, render_figure
from knn_desktop.figures.export.fonts import left_to_right, printable, shortened
from knn_desktop.figures.export.page import styled
from knn_desktop.reports.parts import (
    TEXT_WIDTH,
    Part,
    Report,
    ReportCommand,
    ReportFigure,
    ReportLead,
    ReportTable,
)

FONTS = {("sans", ""): "DejaVuSans", ("sans", "B"): "DejaVuSans-Bold", ("mono", ""): "DejaVuSansMono"}
MARGIN, LINE, GAP = 25, 5, 2.5
"""In mm."""
SIZE = 9.5
"""Of the running text, in points."""
MOST_CELL_EMS = 60
BLANK_WIDTH = 26
SQUEEZE = 0.75
"""A figure of the text's width shrinks to this share of its height, rather than start a page."""
ACCENT = "#0072b2"
JOINER, BOX = "\u200d", "□"


class TableRules(TableBordersLayout):
    """A line under every row, with a heavy one where the table asks for it, and a box for each blank."""

    def __init__(self, table: ReportTable) -> None:
        self._rule_after, self._blank = table.rule_after, table.blank

    def cell_style_getter(self, row_idx: int, col_idx: int, *_: Any, **__: Any) -> TableCellStyle:
        heavy, is_blank = TableBorderStyle(thickness=0.7, color=0), self._blank[col_idx] and row_idx > 0
        top, bottom = (heavy if row == self._rule_after else row >= 0 for row in (row_idx - 1, row_idx))
        return TableCellStyle(left=is_blank, bottom=bottom, right=is_blank, top=top)


class PdfDocument(FPDF):
    def __init__(self, report: Report) -> None:
        super().__init__(format="A4")
        for (family, style), name in FONTS.items():
            self.add_font(family, style, Path(get_data_path(), "fonts", "ttf", f"{name}.ttf"))
            # A joiner must come from the font of the letters that it joins, as in Sinhala.
            self.fonts[family + style].cmap.pop(ord(JOINER), None)  # type: ignore[union-attr]
        text = printable(_all_text(report))
        joined = fonts.fallbacks("".join(re.findall(f".(?={JOINER})", text)))
        fallbacks = [*dict.fromkeys([*joined, *fonts.fallbacks(text)])]
        self.missing = fonts.missing_characters(text)
        for index, font in enumerate(fallbacks):
            self.add_font(f"fallback{index}", "", font.fname, collection_font_number=font.index)
        self._boxes = dict.fromkeys(map(ord, self.missing), BOX)
        self.set_text_shaping(features={"liga": False})
        self.set_fallback_fonts(["sans", *(f"fallback{n}" for n in range(len(fallbacks)))], exact_match=False)
        # Otherwise “{nb}” in a user's text would turn into the number of pages.
        self.alias_nb_pages(None)  # type: ignore[arg-type]
        self.set_title(printable(report.title))
        self.set_margins(MARGIN, 20)
        self.add_page()
        self._figures: list[tuple[int, float, float, bytes]] = []
        """Each one's page, the lower left corner there in points, and its own PDF."""
        self._row_bottom: float | None = None
        """Of the figures that stand side by side, while there may be room for another."""

    def footer(self) -> None:
        self.set_y(-14)
        self.set_font("sans", size=8)
        self.cell(0, LINE, str(self.page_no()), align="C")

    def drawable(self, text: str) -> str:
        """The text with a box for each character that no font has, which would otherwise vanish."""
        return printable(text).translate(self._boxes)

    def paragraph(self, text: str, size: float = SIZE, family: str = "sans", style: str = "") -> None:
        self.set_font(family, style, size)
        self.multi_cell(0, LINE * size / SIZE, self.drawable(text), align="L", new_x="LMARGIN", new_y="NEXT")
        self.ln(GAP)

    def add_lead(self, text: str) -> None:
        """Adds a bold paragraph with a bar at its side."""
        self.set_font("sans", "B", 10.5)
        if self.will_page_break(4 * LINE):
            self.add_page()
        top = self.y
        self.set_x(MARGIN + 4)
        self.multi_cell(0, 1.1 * LINE, self.drawable(text), align="L", new_x="LMARGIN", new_y="NEXT")
        with self.local_context(fill_color=ACCENT):
            self.rect(MARGIN + 1, top, 1, self.y - top, "F")
        self.ln(GAP)

    def heading(self, text: str, parts: list[Part]) -> None:
        """Adds a heading, on the same page as the start of what it heads."""
        heights = [SQUEEZE * part.options.height for part in parts[:2] if isinstance(part, ReportFigure)]
        heights += [_start_of(part) for part in parts[:2] if isinstance(part, ReportTable)]
        self.ln(GAP)
        opens_with_figure = bool(parts) and isinstance(parts[0], ReportFigure)
        if self.will_page_break((12 if opens_with_figure else 28) + sum(heights[:1])):
            self.add_page()
        self.paragraph(text, 12, style="B")

    def fitted(self, options: FigureOptions) -> FigureOptions:
        """Returns the options of a figure that is to come next, a little lower if it then fits the page."""
        room = self.page_break_trigger - self.y - 1
        can_shrink = options.width == TEXT_WIDTH and self._row_bottom is None
        is_close = SQUEEZE * options.height <= room < options.height
        return replace(options, height=room) if can_shrink and is_close else options

    def add_figure(self, content: bytes, width: float, height: float) -> None:
        """Keeps room for a figure, beside the one before if both fit."""
        if self.x + width > self.w - self.r_margin + 1:
            self.end_figures()
        if self._row_bottom is None and self.will_page_break(height):
            self.add_page()
        self._figures.append((self.page - 1, self.x * self.k, (self.h - self.y - height) * self.k, content))
        self._row_bottom = max(self._row_bottom or 0, self.y + height)
        self.set_x(self.x + width)

    def end_figures(self) -> None:
        if self._row_bottom is not None:
            self.set_y(self._row_bottom + GAP)
            self._row_bottom = None

    def content(self) -> bytes:
        """Returns the file, with the figures' own drawings and text laid on its pages."""
        writer, file = PdfWriter(clone_from=io.BytesIO(self.output())), io.BytesIO()
        for page, left, bottom, figure in self._figures:
            writer.pages[page].merge_translated_page(_as_form(figure), left, bottom)
        for each in writer.pages:
            each.compress_content_streams()
        writer.compress_identical_objects()
        writer.write(file)
        return file.getvalue()

    def add_table(self, table: ReportTable) -> None:
        rows = [[shortened(self.drawable(cell), MOST_CELL_EMS) for cell in row] for row in table.rows]
        self.set_font("sans", "B", 8.5)
        widths = [min(max(map(self.get_string_width, column)) + 4, 70) for column in zip(*rows, strict=True)]
        widths = [BLANK_WIDTH if blank else width for width, blank in zip(widths, table.blank, strict=True)]
        if self.will_page_break(_start_of(table)):
            self.add_page()
        self.set_font("sans", "", 8.5)
        self.set_draw_color(190)
        with self.table(
            rows,
            width=min(sum(widths), self.epw),
            col_widths=widths,
            align="LEFT",
            text_align=["RIGHT" if numeric else "LEFT" for numeric in table.numeric],
            borders_layout=TableRules(table),
            line_height=4.2,
            padding=(1.4 if any(table.blank) else 0.7, 1.5),
        ):
            pass
        self.ln(2 * GAP)


def render(report: Report, progress: Progress) -> Rendered:
    with styled(SIZE):  # the fonts are shared with any figure that another thread draws
        return _render(report, progress)


def _render(report: Report, progress: Progress) -> Rendered:
    pdf = PdfDocument(report)
    pdf.paragraph(report.title, 16, style="B")
    for heading, parts in report.sections.items():
        pdf.heading(heading, parts)
        for part, following in zip_longest(parts, parts[1:]):
            if not isinstance(part, ReportFigure):
                pdf.end_figures()
            if isinstance(part, ReportTable):
                pdf.add_table(part)
            elif isinstance(part, ReportFigure):
                options = pdf.fitted(part.options)
                figure, missing = render_figure(part.picture, "pdf", options, progress, report.source)
                pdf.missing += missing
                pdf.add_figure(figure, options.width, options.height)
            elif isinstance(part, ReportLead):
                pdf.add_lead(left_to_right(part.text))
            elif isinstance(part, ReportCommand):
                pdf.paragraph(part.line, 8.5, "mono")
            else:
                if isinstance(following, ReportTable) and pdf.will_page_break(
                    3 * LINE + _start_of(following)
                ):
                    pdf.add_page()  # a table stays with the words that introduce it
                pdf.paragraph(left_to_right(part))
        pdf.end_figures()
    return Rendered(pdf.content(), [*dict.fromkeys(pdf.missing)])


def _as_form(figure: bytes) -> PageObject:
    """Returns the figure's page with its drawing in a form XObject, so that merging need not parse it."""
    page = PdfReader(io.BytesIO(figure)).pages[0]
    drawing: Any = page["/Contents"]
    entries = {
        "/Subtype": NameObject("/Form"),
        "/BBox": page.mediabox,
        "/Resources": page.raw_get("/Resources"),
    }
    drawing.update({NameObject(key): value for key, value in entries.items()})
    forms = DictionaryObject({NameObject("/Figure"): page.raw_get("/Contents")})
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/XObject"): forms})
    page[NameObject("/Contents")] = call = DecodedStreamObject()
    call.set_data(b"/Figure Do")
    return page


def _start_of(table: ReportTable) -> float:
    """The height of the rows that stay together."""
    return min(len(table.rows), 8) * 6


def _all_text(report: Report) -> str:
    texts = [report.title]
    for part in (part for parts in report.sections.values() for part in parts):
        if isinstance(part, ReportTable):
            texts += (cell for row in part.rows for cell in row)
        elif isinstance(part, ReportLead):
            texts.append(part.text)
        elif not isinstance(part, ReportFigure):
            texts.append(part.line if isinstance(part, ReportCommand) else part)
    return "".join(texts)
