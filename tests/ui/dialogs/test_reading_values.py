from knn_desktop.ui.dialogs.import_preview import ImportPreviewDialog
from knn_desktop.ui.tabs.query_models import FormModel
from knn_desktop.ui.widgets.table_view import TableView
from tests.ui.dialogs.test_import_preview import accept, change, preview_of

RUNS = "lead,pace,heat,score\n" + "".join(f"0.{n + 1},3{n}:15,1{n}.5,{n * n}.5\n" for n in range(8))


def test_a_limit_a_time_and_a_code_can_be_typed(clerk):
    clerk.drop_text(RUNS + "0.3,33:00,-999,2.5\n")
    grid = clerk.tab("Table").grid
    for place, text in enumerate(["<0.05", "41:07", "-999"]):
        clerk.type_in(grid, 0, place, text)
    assert [column.texts()[0] for column in clerk.document.data.columns] == ["0.05", "41:07", "", "0.5"]
    assert clerk.line(grid, 0)[1] == "41:07"


def test_one_click_reads_a_code_as_a_number(clerk):
    clerk.drop_text(RUNS + "0.3,33:00,-999,2.5\n")
    assert (clerk.document.data["heat"].missing, clerk.bar.switches[0].text()) == (1, "Read -999 as a number")
    clerk.click_on(clerk.bar.switches[0])
    clerk.wait()
    assert (clerk.document.data["heat"].values[-1], clerk.bar.switches) == (-999, [])


def test_a_target_guessed_from_its_place_is_a_question_until_it_is_answered(clerk):
    bar = clerk.bar
    clerk.drop_text(RUNS)
    assert (bar.label.text(), bar.confirm.isVisible()) == ("Is this the &target?", True)
    clerk.click_on(bar.confirm)
    assert (bar.label.text(), bar.confirm.isVisible(), clerk.document.data.target) == (
        "&Target",
        False,
        "score",
    )
    clerk.drop_text("a,b,c,class\n1,2,3,x\n4,5,7,y\n", "named.csv")
    assert not bar.confirm.isVisible()
    clerk.drop_text(RUNS, "again.csv")
    assert bar.confirm.isVisible()
    clerk.choose(bar.target, "pace")
    clerk.wait()
    assert (bar.confirm.isVisible(), clerk.document.data.target_column.kind) == (False, "duration")


def test_the_preview_transposes(clerk):
    clerk.drop_text("gene,s1,s2,s3\ng1,1.5,2.5,3.5\ng2,4.5,5.5,7.5\n")
    preview = preview_of(clerk, clerk.bar.options)
    change(clerk, preview, "transpose", "attributes")
    accept(clerk, preview)
    assert clerk.document.data.names == ["gene", "g1", "g2"]


def test_past_the_limit_of_classes_the_preview_offers_another_target(clerk):
    clerk.drop_text("x,z,class\n" + "".join(f"{n}.5,{n % 7}.5,c{n}\n" for n in range(1001)))
    clerk.click_on(clerk.window.message.remedy)
    preview = clerk.dialog(ImportPreviewDialog)
    clerk.wait()
    assert "1,000 classes" in preview.notes.toPlainText()
    change(clerk, preview, "target", "z")
    accept(clerk, preview)
    assert (len(clerk.document.data), clerk.document.data.target) == (1001, "z")


def test_the_query_form_takes_a_limit_and_a_time(clerk):
    clerk.drop_text(RUNS)
    tab = clerk.tab("Queries")
    form = next(grid for grid in tab.findChildren(TableView) if isinstance(grid.cells, FormModel))
    clerk.type_in(form, 0, 1, "<= 0.05")
    clerk.type_in(form, 1, 1, "0:35:00")
    assert clerk.column(form, 1)[:2] == ["0.05", "35:00"]
