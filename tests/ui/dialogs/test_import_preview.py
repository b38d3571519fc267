import openpyxl

from knn_desktop.ui.dialogs.import_preview import ImportPreviewDialog

DATES = "when,size,class\n03/04/2031,1.5,a\n05/06/2031,2.5,b\n07/08/2031,,b\n"


def preview_of(clerk, button):
    clerk.click_on(button)
    preview = clerk.dialog(ImportPreviewDialog)
    clerk.wait()
    return preview


def change(clerk, preview, field, label):
    clerk.choose(preview.choices[field], label)
    clerk.wait()


def accept(clerk, preview):
    clerk.click_on(preview.open_button)
    clerk.window.activateWindow()
    clerk.wait()


def test_the_bar_is_one_line_and_one_for_each_guess_and_only_for_an_opened_table(clerk):
    assert not clerk.bar.isVisible()
    clerk.drop_text(DATES)
    assert clerk.bar.notes.text().startswith("3 rows; 1 missing value.")
    assert clerk.bar.target.currentText() == "class"
    line = clerk.bar.options.height()
    assert len(clerk.bar.switches) == 1 and line < clerk.bar.height() < 2.5 * line
    clerk.drop_text("x,y,class\n1.5,2,a\n2.5,4,b\n3.5,1,a\n", "plain.csv")
    clerk.qtbot.waitUntil(lambda: clerk.bar.height() < 1.25 * line)
    clerk.press("Ctrl+N")
    assert not clerk.bar.isVisible()


def test_a_switch_keeps_the_settings_and_can_be_undone(clerk):
    clerk.drop_text(DATES)
    clerk.document.change_settings("Change", k=1, weights={"size": 3})
    clerk.click_on(clerk.bar.switches[0])
    clerk.wait()
    settings = clerk.document.project.settings
    assert clerk.document.data["when"].texts()[0] == "2031-04-03"
    assert (settings.k, settings.weights["size"]) == (1, 3)
    assert clerk.bar.switches[0].text() == "Read month first"
    clerk.press("Ctrl+Z")
    assert clerk.document.data["when"].texts()[0] == "2031-03-04"
    assert clerk.bar.switches[0].text() == "Read day first"


def test_reading_again_asks_before_it_replaces_edits(clerk):
    clerk.drop_text(DATES)
    clerk.type_in(clerk.tab("Table").grid, 0, 1, "7")
    for answer, size in (("Cancel", 7), ("Read Again", 1.5)):
        clerk.click_on(clerk.bar.switches[0])
        clerk.reply(answer)
        assert clerk.document.data["size"].values[0] == size
    clerk.press("Ctrl+Z")
    assert clerk.document.data["size"].values[0] == 7


def test_few_whole_numbers_are_classes_only_while_they_are_the_target(trees):
    bar, document = trees.bar, trees.document
    assert not bar.role.isVisible()
    trees.choose(bar.target, "rings")
    trees.wait()
    assert document.data.class_names == ("1", "2", "3")
    trees.choose(bar.role, "values")
    trees.wait()
    assert document.data.target_column.values.tolist() == [3, 1, 3, 1, 2, 2]
    trees.choose(bar.role, "classes")
    trees.wait()
    trees.choose(bar.target, "girth")
    trees.wait()
    assert document.data.has_values
    assert document.data["rings"].kind == "numeric"
    trees.choose(bar.target, "none")
    trees.wait()
    assert document.data.target is None
    assert document.analysis.scene is not None
    assert not document.is_modified
    trees.press(*["Ctrl+Z"] * 5)
    assert bar.target.currentText() == "kind"


def test_the_only_attribute_cannot_be_the_target(clerk):
    clerk.drop_text("size\n1.5\n2.5\n")
    clerk.choose(clerk.bar.target, "size")
    clerk.wait()
    assert "no attribute" in clerk.message
    assert clerk.bar.target.currentText() == "none"


def test_the_preview_updates_live_and_opens_what_it_shows(clerk):
    clerk.drop_text("größe;code;class\n1,250;1;ä\n2,500;2;ö\n3,750;5;ö\n".encode("cp1252"))
    preview = preview_of(clerk, clerk.bar.options)
    change(clerk, preview, "encoding", "Cyrillic")
    assert clerk.line(preview.grid, 1)[2] == "д"
    change(clerk, preview, "encoding", "Western (Windows)")
    change(clerk, preview, "decimal", "1,234.5")
    assert clerk.line(preview.grid, 1) == ["1250", "1", "ä"]
    change(clerk, preview, "target", "größe")
    change(clerk, preview, "header", "data")
    assert clerk.column(preview.grid, 2)[1:] == ["class", "ä", "ö", "ö"]
    change(clerk, preview, "header", "names")
    change(clerk, preview, "target", "größe")
    clerk.choose_in(preview.grid, 0, 2, "numeric")
    assert "cannot be numeric" in preview.notes.toPlainText()
    clerk.choose_in(preview.grid, 0, 1, "nominal")
    accept(clerk, preview)
    data = clerk.document.data
    assert (data.target, data["code"].kind, data["größe"].values[0]) == ("größe", "nominal", 1250)


def test_a_chosen_target_and_kind_outlast_a_switch(clerk):
    clerk.drop_text(DATES)
    clerk.choose(clerk.bar.target, "size")
    clerk.wait()
    clerk.click_on(clerk.bar.switches[0])
    clerk.wait()
    assert (clerk.document.data.target, clerk.document.data.has_values) == ("size", True)


def test_a_refused_file_can_be_corrected_in_the_preview(clerk):
    lines = [f"Lee{n % 7}, Ann" for n in range(300)]
    lines[280] = "King, Martin, Jr."
    clerk.drop_text("\n".join(["last, first", *lines]))
    assert "Line 282" in clerk.message
    preview = preview_of(clerk, clerk.window.message.remedy)
    assert not preview.open_button.isEnabled()
    assert preview.raw.toPlainText().startswith("last, first")
    change(clerk, preview, "separator", "tab")
    accept(clerk, preview)
    assert clerk.document.data.names == ["last, first"]


def test_pasted_cells_open_and_have_a_preview(clerk):
    clerk.clipboard.setText("one word")
    clerk.press("Ctrl+V")
    assert "no table to paste" in clerk.message
    clerk.clipboard.setText("a\tb\tclass\r\n1,5\t2\tp\r\n2,5\t4\tq\r\n")
    clerk.press("Ctrl+V")
    clerk.wait()
    assert (clerk.document.name, clerk.document.data["a"].values.tolist()) == ("Pasted cells", [1.5, 2.5])
    assert clerk.line(preview_of(clerk, clerk.bar.options).grid, 2) == ["2.5", "4", "q"]


def test_another_sheet_can_be_chosen(clerk):
    book = openpyxl.Workbook()
    for sheet, name in ((book.active, "width"), (book.create_sheet("Later"), "depth")):
        for line in ([name, "class"], [1.5, "a"], [2.5, "b"]):
            sheet.append(line)
    book.create_sheet("Blank")
    book.save(clerk.folder / "book.xlsx")
    clerk.drop(clerk.folder / "book.xlsx")
    clerk.document.change_settings("Change", weights={"width": 2})
    preview = preview_of(clerk, clerk.bar.options)
    assert not preview.choices["separator"].isVisible()
    change(clerk, preview, "sheet", "Blank")
    assert "empty" in preview.notes.toPlainText()
    change(clerk, preview, "sheet", "Later")
    accept(clerk, preview)
    assert clerk.document.data.names == ["depth", "class"]
    assert clerk.document.analysis.scene.x_axis.title == "depth"


def test_a_file_that_has_gone_leaves_the_table_as_it_is(clerk):
    clerk.drop_text(DATES).unlink()
    data = clerk.document.data
    clerk.click_on(clerk.bar.switches[0])
    clerk.wait()
    assert "no longer there" in clerk.message
    assert clerk.document.data is data
    assert "no longer there" in preview_of(clerk, clerk.bar.options).notes.toPlainText()
