import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QStyle, QStyleOptionSlider


@pytest.fixture
def panel(window):
    return window.right.settings


def handle(slider, window):
    option = QStyleOptionSlider()
    slider.initStyleOption(option)
    box = slider.style().subControlRect(
        QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle, slider
    )
    return slider.mapTo(window, box.center())


def test_k_acts_while_the_slider_moves_and_the_drag_is_one_step(user, window, panel):
    start = handle(panel.k.slider, window)
    user.drag(start, start + QPoint(10, 0), start + QPoint(30, 0), release=False)
    user.wait()
    k = user.document.project.settings.k
    assert k > 5
    assert len(user.document.analysis.vote) == panel.k.box.value() == k
    assert user.canvas.live_map.picture.request.layer.model.k == k
    user.point_at(start + QPoint(400, 0))
    user.release(start + QPoint(400, 0))
    assert user.document.project.settings.k is None
    user.press("Ctrl+Z")
    assert user.document.project.settings.k == panel.k.box.value() == 5


def test_digits_typed_into_k_do_not_pick_a_class(user, panel):
    panel.k.box.setFocus()
    panel.k.box.selectAll()
    user.press("1", "2")
    assert (user.document.project.settings.k, user.document.current_class) == (12, 0)


def test_a_control_appears_only_when_it_applies(user, panel):
    assert not any(field.isVisible() for field in (panel.p, panel.kernel_width, panel.fields["one_hot"]))
    user.choose(panel.fields["metric"], "Minkowski")
    user.choose(panel.fields["weighting"], "Gaussian")
    assert panel.p.isVisible()
    assert panel.kernel_width.isVisible()
    panel.p.box.selectAll()
    QTest.keyClicks(panel.p.box, "3.25")
    assert user.document.project.settings.p == 3.25
    user.choose(panel.fields["metric"], "Gower")
    assert not panel.fields["scaling"].isVisible()


def test_the_first_kernel_has_a_width_that_suits_the_units(user, panel):
    user.choose(panel.fields["weighting"], "Gaussian")
    user.wait()
    assert user.document.analysis.vote.votes.min() > 0.1


def test_scaling_sets_the_aspect_so_that_the_ball_stays_round(user, panel):
    user.choose(panel.fields["scaling"], "Z-score")
    user.wait()
    left, top = user.canvas.frame.to_screen(*user.canvas.picture.under[0].points.T)
    assert user.document.project.settings.scaling == "zscore"
    assert left.max() - left.min() == pytest.approx(top.max() - top.min(), rel=1e-3)


def test_the_menu_offers_only_the_layers_that_apply(user):
    layers = user.window.canvas_actions.layers
    assert layers["voronoi"].isEnabled() and not layers["truth"].isEnabled()


def test_k_has_a_long_slider_and_the_formulas_follow_the_lists(user, panel):
    assert panel.k.slider.width() > 250
    user.choose(panel.fields["metric"], "Manhattan")
    assert panel.formulas["metric"].text() == "d = Σ |δ|"


def test_a_click_beside_the_handle_takes_it_there_in_one_step(user, window, panel):
    start, steps = handle(panel.k.slider, window), user.document.history.count()
    user.drag(start + QPoint(100, 0), start + QPoint(120, 0))
    user.wait()
    assert abs(handle(panel.k.slider, window).x() - start.x() - 120) <= 6
    assert user.document.history.count() == steps + 1 and not user.document.in_gesture
