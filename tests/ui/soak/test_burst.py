"""A short seeded run of tests/benchmarks/soak.py."""

import pytest

from tests.ui.soak.agreement import check_agreement, check_reopening
from tests.ui.soak.monkey import Monkey, quick_learning


@pytest.mark.parametrize("table", ["patients", "prices"])
def test_after_auto_and_random_steps_the_window_its_project_and_the_command_agree(window, tmp_path, table):
    with quick_learning():
        monkey = Monkey(window, tmp_path, seed=0)
        monkey.load(table)
        monkey.rest()
        monkey.improve()
        monkey.predict_file()
        check_agreement(monkey)
        assert window.document.project.settings.folds and window.document.analysis.queries.predictions
        for _ in range(25):
            monkey.step()
        check_agreement(monkey)
        check_reopening(monkey)
