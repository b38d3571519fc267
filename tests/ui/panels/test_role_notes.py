"""The group, leaks and the scheme by time, in the window."""

from tests.files.tables.test_scoring_roles import LOANS, VISITS


def click(clerk, label):
    clerk.click_on(clerk.bar.role_notes.buttons[label])
    clerk.wait()


def verdict(clerk):
    return clerk.document.analysis.scores.text


def test_one_click_reverses_the_group_and_another_restores_it(clerk):
    clerk.drop_text(VISITS)
    assert clerk.bar.role_notes.texts[0].startswith("“Subject” is the group")
    assert "with each Subject left out" in verdict(clerk)
    click(clerk, "No group")
    assert [column.name for column in clerk.document.data.attributes] == ["size", "pace", "Subject"]
    assert "Subject" not in verdict(clerk)
    click(clerk, "Make it the group")
    assert clerk.document.data.group == "Subject"
    clerk.press("Ctrl+Z")
    assert clerk.document.data.group is None


def test_leaks_are_dropped_and_used_with_one_click(clerk):
    clerk.drop_text(LOANS)
    click(clerk, "Drop it")
    assert [column.name for column in clerk.document.data.attributes] == ["size", "pace"]
    click(clerk, "Use it")
    assert clerk.bar.role_notes.texts[0].startswith("“sub_grade” alone gives “grade” away")


def test_another_target_gets_its_own_guesses_but_a_choice_stays(clerk):
    clerk.drop_text(LOANS)
    clerk.choose(clerk.bar.target, "pace")
    assert clerk.document.data["sub_grade"].used
    clerk.choose(clerk.bar.target, "grade")
    assert not clerk.document.data["sub_grade"].used
    clerk.document.history.clear()
    clerk.drop_text(VISITS, "visits.csv")
    click(clerk, "No group")
    clerk.choose(clerk.bar.target, "pace")
    assert clerk.document.data.group is None
