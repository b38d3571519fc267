import numpy as np
import pytest
from PySide6.QtCore import QPoint

from knn_desktop import Dataset, Settings
from knn_desktop.figures.drawing import Line
from knn_desktop.project import Project


def probe_at(user, points, classes, at, **settings):
    user.open(Project.of(Dataset.from_arrays(points, classes), Settings(scaling="none", **settings)))
    user.point_at(at)
    user.wait()
    return user.window.right.vote


def lines(user):
    """The ball, and the links to the neighbors."""
    drawn = [part for part in user.canvas.picture.under if isinstance(part, Line)]
    return drawn[0], drawn[1:]


def test_the_pinned_probe_can_be_dragged_without_redoing_the_map(user):
    user.rest()
    picture = user.canvas.live_map.picture
    user.drag((54, 60), (45, 55), (25, 48))
    user.wait()
    assert user.document.project.probe == pytest.approx((25, 48), abs=0.3)
    assert user.window.right.vote.sentence.text() == "5 salmon ⇒ salmon"
    assert user.canvas.live_map.picture is picture
    assert len(user.document.data) == 60


def test_unpinned_it_follows_the_pointer_and_a_click_of_the_probe_tool_pins_it(user, window):
    user.click_on(window.right.vote.pinned)
    user.point_at((40, 90))
    user.wait()
    assert window.right.vote.sentence.text() == "5 eel ⇒ eel"
    assert window.status.position.text().startswith("lightness 40")
    user.press("P")
    user.click((25, 48))
    user.point_at((40, 90))
    user.wait()
    assert window.right.vote.sentence.text() == "5 salmon ⇒ salmon"


@pytest.mark.parametrize(("metric", "p"), [("Euclidean", 2), ("Manhattan", 1), ("Chebyshev", np.inf)])
def test_the_ball_has_the_metrics_shape_and_passes_through_the_kth(user, window, metric, p):
    user.choose(window.right.settings.fields["metric"], metric)
    user.wait()
    data = user.document.data
    kth = np.sort(np.linalg.norm(np.array([c.values for c in data.attributes]).T - (54, 60), p, axis=1))[4]
    assert np.linalg.norm(lines(user)[0].points - (54, 60), p, axis=1) == pytest.approx(kth)


def test_links_are_as_thick_as_their_votes(user, window):
    user.choose(window.right.settings.fields["weighting"], "1 / distance²")
    user.wait()
    links = lines(user)[1]
    thickness = [link.width * np.linalg.norm(link.points[1] - link.points[0]) ** 2 for link in links]
    assert thickness == pytest.approx([thickness[0]] * 5)


def test_pointing_at_a_listed_neighbor_lights_it(user, window):
    neighbors, projection = window.right.vote.neighbors, user.canvas.picture.projection
    row = int(neighbors.lines.item(4, 0).text()) - 1
    beside = user.spot((projection.x[row], projection.y[row])) + QPoint(0, 12)
    before = window.grab().toImage().pixelColor(beside)
    user.point_at(
        neighbors.viewport().mapTo(window, neighbors.visualRect(neighbors.lines.index(4, 1)).center())
    )
    assert user.document.highlight.tolist() == [row]
    assert window.grab().toImage().pixelColor(beside) != before
    user.point_at((20, 70))
    assert user.document.highlight.tolist() == []


def test_a_tie_shows_as_even_and_says_how_it_was_broken(user):
    vote = probe_at(user, [(1, 2), (4, 3)], ["pear", "apple"], (2, 2.5), k=2)
    assert vote.sentence.text() == "1 pear, 1 apple ⇒ pear"
    assert [share for *_, share in vote.bars.shares] == [0.5, 0.5]
    assert vote.remark.text() == "A tie, broken by the nearest neighbor. All 2 rows voted."


def test_with_k_above_the_rows_the_panel_says_how_many_voted(user):
    vote = probe_at(user, [0, 1, 5], list("aab"), (4, 0.2), k=5)
    assert vote.sentence.text() == "2 a, 1 b ⇒ a"
    assert vote.remark.text() == "All 3 rows voted."


def test_a_vote_among_numbered_classes_keeps_counts_and_names_apart(user):
    vote = probe_at(user, [(1, 2), (2, 3), (4, 3)], list("001"), (2, 2.5), k=3)
    assert vote.sentence.text() == f"2 for 0, 1 for 1 ⇒ {user.document.data.target} 0"


def test_the_list_never_cuts_a_number_short_of_its_exponent(user):
    points = [(1e-9, 2e-9), (2e-9, 3e-9), (4e-9, 3e-9)]
    neighbors = probe_at(user, points, list("aab"), (2e-9, 2.5e-9), k=3, weighting="inverse").neighbors
    for place in (2, 3):
        assert "e" in neighbors.lines.item(0, place).text()
        assert neighbors.columnWidth(place) >= neighbors.sizeHintForColumn(place)


def test_a_handful_of_named_rows_are_listed_by_name(user, tmp_path):
    (path := tmp_path / "fruit.csv").write_text(
        "name,weight,sugar,kind\nGala,150,7,apple\nFuji,180,8.5,apple\nBosc,200,6.5,pear\nAnjou,220,6,pear\n"
    )
    user.drop(path)
    user.point_at((152, 7))
    user.wait()
    assert user.window.right.vote.neighbors.lines.item(0, 0).text() == "Gala"


def test_no_vote_lingers_when_there_is_no_model(user):
    panel, data = user.window.right.vote, user.document.data
    assert panel.bars.shares
    user.document.open(Project(data.select([])), "No attributes")
    user.qtbot.waitUntil(lambda: bool(user.document.analysis.problem))
    assert not panel.bars.shares and not panel.sentence.text()
