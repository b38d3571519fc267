"""A control shows only once it applies, and until then its menu entry and its key still work."""

from PySide6.QtWidgets import QToolBar

from tests.ui.clerk import TREES
from tests.ui.test_accessibility import menu_item


def buttons(window):
    return [each.iconText() for each in window.findChild(QToolBar).actions() if each.iconText()]


def test_undo_and_balance_come_with_the_first_edit_and_move_no_tool(user, window):
    toolbar, balance = window.findChild(QToolBar), window.right.settings.fields["balance"]
    fit = toolbar.widgetForAction(window.canvas_actions.fit)
    place = fit.pos()
    assert buttons(window) == ["Add", "Select", "Spray", "Erase", "Probe", "Fit", "Export"]
    assert not balance.isVisible()
    user.click((20, 95))
    user.wait()
    assert buttons(window)[-3:] == ["Undo", "Redo", "Export"] and balance.isVisible() and fit.pos() == place
    user.click_on(toolbar.widgetForAction(window.canvas_actions.undo))
    user.wait()
    assert len(user.document.data) == 60 and "Redo" in buttons(window) and balance.isVisible()


def test_the_axes_of_two_attributes_are_chosen_from_the_menu(user, window):
    assert not window.axes.isVisible()
    menu_item(window, "Choose the Axes to Draw").trigger()
    assert window.axes.x_choice.hasFocus()
    user.choose(window.axes.x_choice, "length")
    user.wait()
    assert user.document.project.axes.y == "lightness" and window.axes.isVisible()


def test_a_wide_table_has_axes_and_no_drawing_controls_until_their_key(clerk, window):
    clerk.drop_text(TREES)
    assert window.axes.isVisible() and not window.legend.classes.add_button.isVisible()
    assert buttons(window) == ["Select", "Erase", "Probe", "Fit", "Export"]
    canvas = window.canvas.geometry()
    clerk.press("A")
    clerk.wait()
    assert buttons(window)[:3] == ["Add", "Select", "Spray"] and window.legend.classes.add_button.isVisible()
    assert window.canvas.geometry() == canvas


def test_the_value_of_new_points_is_not_offered_with_the_probe(clerk, window):
    clerk.drop_text(TREES)
    clerk.choose(clerk.bar.target, "height")
    clerk.wait()
    assert window.legend.values.isVisible() and not window.legend.values.value.isVisible()
    clerk.press("A")
    assert window.legend.values.value.isVisible()


def test_a_new_table_does_not_show_where_the_pointer_was_on_the_last(clerk, window):
    clerk.point_at((30, 80))
    clerk.point_at((20, 95))
    assert window.status.position.text().startswith("lightness")
    clerk.drop_text(TREES)
    assert "lightness" not in window.status.position.text()
