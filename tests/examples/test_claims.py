"""What each example's text says is so, by the numbers that it shows and by doing what it suggests."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from knn_desktop import Model
from knn_desktop.engine.experiments.samples import error_against_n
from knn_desktop.engine.learning.methods import learn
from knn_desktop.engine.synthetic.noise import with_noise_attributes
from knn_desktop.examples.example_file import SAMPLES, page_project, read_example, shipped
from knn_desktop.examples.text import UNKNOWN, FactFinder

EXAMPLES = {path.stem.split("-")[0]: read_example(path) for path in (*shipped(), *shipped(SAMPLES))}


class Page:
    """`page["score"]` is a fact as the text shows it, and `page("score")` is its number."""

    def __init__(self, project):
        self.project, self.data, self.finder = project, project.data, FactFinder()

    def __getitem__(self, fact):
        return self.finder.facts(f"{{{fact}}}", self.project)[fact]

    def __call__(self, fact):
        return float(re.match(r"-?[\d.]+", self[fact].replace(",", ""))[0])

    def changed(self, **fields):
        return Page(replace(self.project, **fields))

    def with_settings(self, **settings):
        return self.changed(settings=replace(self.project.settings, **settings))

    def with_cell(self, row, column, text):
        value = np.array([self.data[column].parse(text)])
        return self.changed(data=self.data.with_cells(column, np.array([row]), value))

    def with_rows(self, *rows):
        return self.changed(
            data=self.data.with_rows(len(self.data) + np.arange(len(rows)), np.array(rows, float))
        )

    def model(self, panel=0):
        return Model(self.data, self.project.panels[panel])


@cache
def page(example, number=1):
    return Page(page_project(EXAMPLES[example], number - 1))


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_number_in_every_text_is_found(name):
    for number, written in enumerate(EXAMPLES[name].pages, 1):
        shown = page(name, number)
        facts = shown.finder.facts(written["text"], shown.project)
        assert facts and UNKNOWN not in facts.values()


def test_there_are_ten_examples_and_three_samples_with_credit():
    assert len(shipped()) == 10
    sizes = {name: len(page(name).data) for name in ("iris", "wine", "penguins")}
    assert sizes == {"iris": 150, "wine": 178, "penguins": 344}
    assert all("Credit" in EXAMPLES[name].pages[0]["text"] for name in sizes)
    assert page("wine").with_settings(scaling="none")("score") < page("wine")("score") - 20


def test_1_the_fish_vote_and_only_knn_gives_a_few_strays_a_region():
    assert page("01")["vote"] == "3 sea bass, 1 eel, 1 salmon ⇒ sea bass"
    both = page("01", 2)
    assert (both["centroid answer"], both["answer"], both["voting rows"]) == ("sea bass", "salmon", "60")
    strays = both.with_rows((76, 52, 0), (77, 53, 0), (78, 52, 0)).changed(probe=(77, 52))
    assert (strays["centroid answer"], strays["answer"]) == ("sea bass", "salmon")


def test_2_one_neighbor_is_perfect_on_its_own_rows_and_trusts_a_wrong_label():
    assert page("02")("training score") == 100 > page("02")("score")
    assert page("02").with_rows((1.3, -0.5, 1), (0, 1.5, 2))("training score") == 100
    wrong = page("02", 2)
    assert (wrong["A answer"], wrong["B answer"]) == ("square", "circle")
    assert wrong("A training score") == 100 > wrong("B training score")
    assert wrong("A score") < wrong("B score")
    assert wrong.changed(data=wrong.data.without_rows(np.array([0])))["A answer"] == "circle"


def test_3_small_k_has_variance_and_large_k_has_bias():
    few, varied, many = (page("03", number) for number in (1, 2, 3))
    assert few("bayes error") < few("B true error") < few("A true error") - 3
    assert varied("A variance") > 1.5 * varied("B variance")
    assert many("B bias") > 3 * many("A bias") and many("B true error") > many("A true error") + 3


def test_3_leave_one_out_chooses_a_better_k_than_the_training_score():
    first = page("03", 4)
    best = first.changed(settings=learn("best-k", first.data, first.project.settings))
    assert first("training score") == 100 > best("training score") and best("score") > first("score") + 3
    assert best("true error") < first("true error") - 3


def test_4_one_neighbor_settles_under_twice_the_bayes_error_and_a_growing_k_closes_on_it():
    growth = error_against_n(page("04").with_settings(k=5).model())
    one, root, five, bayes = *growth.errors.values(), growth.bayes_error
    assert (one[-4:] > 1.25 * bayes).all() and (one[-4:] < 2 * bayes).all() and np.ptp(one[-4:]) < 0.012
    assert bayes <= root[-1] < 1.03 * bayes and root[-1] < five[-1] < one[-1]


def test_5_three_norms_are_metrics_and_cosine_is_not():
    shapes, matrix, cosine = (page("05", number) for number in (1, 2, 3))
    assert [shapes(f"{panel} distance: x1, x2") for panel in "ABC"] == [5, 3.61, 3]
    for panel, metric in enumerate(("manhattan", "euclidean", "chebyshev")):
        assert shapes.model(panel).explain([1, 2]).distances[-1] == shapes.model(panel).distances()[0, 1]
        assert matrix.with_settings(metric=metric)["metric properties"] == "all four hold"
    assert cosine("distance: x1, x3") > cosine("distance: x1, x4") + cosine("distance: x4, x3")
    assert cosine["metric properties"].startswith("triangle inequality fails: d(x1, x3)")


def test_6_scaling_helps_and_an_outlier_moves_the_deviation_most():
    units, outlier = page("06"), page("06", 2)
    assert units("B score") > units("A score") + 10
    assert outlier("A scale: body mass") > 2 * units("B scale: body mass") > 2 * outlier("B scale: body mass")
    assert outlier("B distance: 1, 2") > 2 * outlier("A distance: 1, 2")
    mended = outlier.with_cell(0, "body mass", "3750")
    assert mended("A scale: body mass") < 1.25 * mended("B scale: body mass")


def test_7_jaccard_skips_shared_absences():
    patients, pairs = page("07"), ("Jack, Mary", "Jack, Jim", "Mary, Jim")
    assert [patients(f"distance: {pair}") for pair in pairs] == [0.33, 0.67, 0.75]
    matching = patients.with_settings(metric="matching")
    assert all(matching(f"distance: {pair}") < patients(f"distance: {pair}") for pair in pairs)


def test_7_gower_counts_every_kind():
    dogs = page("07", 2)
    assert dogs.data["size"].levels == ("small", "medium", "large")
    assert (dogs["nearest to: Kit"], dogs["answer for: Kit"]) == ("Ivy", "farm")
    assert dogs.with_cell(10, "coat", "curly").with_cell(10, "barks", "no")["answer for: Kit"] == "flat"


def test_7_cosine_ignores_length():
    words = page("07", 3)
    assert [words(f"similarity: report, {other}") for other in ("long report", "recap", "notice")] == [
        1,
        0.94,
        0,
    ]
    assert words["nearest to: report"] == "long report"
    assert words.with_settings(metric="euclidean").model().distances()[0].argmax() == 2


def test_7_edit_distance_corrects_spelling():
    words = page("07", 4)
    typed = ("naybor", "distanse", "nearist")
    assert [words[f"answer for: {word}"] for word in typed] == ["neighbor", "distance", "nearest"]
    assert words("distance: distanse, distance") == pytest.approx(1 / 8, abs=0.006)


def test_8_noise_bunches_the_distances_and_weights_or_selection_win_the_score_back():
    steps = [page("08").changed(data=with_noise_attributes(page("08").data, n)) for n in (0, 10, 50, 200)]
    scores, contrasts = ([step(fact) for step in steps] for fact in ("score", "nearest over farthest"))
    assert scores == sorted(scores, reverse=True) and scores[0] > 90 > 65 > scores[-1]
    assert contrasts == sorted(contrasts) and contrasts[0] < 10 < 70 < contrasts[-1]
    for cured in (page("08", 2), page("08", 3)):
        assert cured("score before learning") < 80 < 90 < cured("held-out score")
        assert "noise" not in cured["heaviest attributes"] and cured("nearest over farthest") < 10


def test_9_the_mean_steps_the_kernel_is_smooth_and_the_parabola_follows_a_peak():
    xs = np.linspace(0, 10, 2000)
    steps, smooth = (np.abs(np.diff(page("09").model(panel).predict(xs))) for panel in (0, 1))
    assert (steps < 1e-12).mean() > 0.9 and steps.max() > 20 * smooth.max()
    peak = page("09", 2)
    mean, line, parabola = (peak("true value") - peak(f"{panel} answer") for panel in "ABC")
    assert min(mean, line) > 3 * abs(parabola)
    edge = peak.changed(probe=(0, 0))
    assert abs(edge("A answer") - edge("true value")) > 2 * abs(edge("B answer") - edge("true value"))


def test_9_past_the_edge_each_fit_carries_on_in_its_own_way():
    past = page("09", 3)
    for degree in range(3):
        values = past.model(degree).predict([11, 12, 13, 14])
        assert np.diff(values, degree + 1) == pytest.approx(0, abs=1e-9) and np.diff(values, degree).all()
    last = int(past.data["x"].values.argmax())
    moved = past.with_cell(last, "y", str(past.data["y"].values[last] + 1))
    swings = [moved(f"{panel} answer") - past(f"{panel} answer") for panel in "ABC"]
    assert 0 < swings[0] < swings[1] < swings[2]


def test_10_condensing_keeps_the_map_and_editing_first_drops_the_mistakes():
    clean, noisy = page("10"), page("10", 2)
    assert clean("B voting rows") < 0.1 * clean("rows") and clean("B same map") >= 90
    assert clean("B held-out score") >= clean("A held-out score") - 2
    assert noisy("B voting rows") < noisy("A voting rows") / 4
    assert noisy("A held-out score") + 4 < noisy("B held-out score") <= 91
