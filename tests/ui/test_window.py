from knn_desktop.ui.panels.vote import TARGET


def test_the_window_opens_on_the_catch_with_the_textbook_vote(user, window):
    vote = window.right.vote
    assert window.windowTitle() == "Fish — kNN Desktop"
    assert user.document.data.class_names == ("salmon", "sea bass", "eel")
    assert user.document.project.settings.k == 5
    assert vote.pinned.isChecked()
    assert vote.sentence.text() == "3 sea bass, 1 eel, 1 salmon ⇒ sea bass"
    assert [(name, share) for name, _, share in vote.bars.shares] == [
        ("sea bass", 0.6),
        ("eel", 0.2),
        ("salmon", 0.2),
    ]
    listed = sorted(
        vote.neighbors.lines.item(line, TARGET).text() for line in range(vote.neighbors.lines.rowCount())
    )
    assert listed == ["eel", "salmon", "sea bass", "sea bass", "sea bass"]
    assert window.hint.text().startswith("Try it")
    assert window.status.summary.text() == "60 rows · leave-one-out accuracy 88%"


def test_the_window_fits_a_small_screen(user, window):
    assert window.minimumSizeHint().width() <= 1280
    assert window.minimumSizeHint().height() <= 680
    assert window.canvas.width() > window.width() / 2
