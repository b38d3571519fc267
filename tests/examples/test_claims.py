"""What each example's text says is so, by the numbers that it shows and by doing what it suggests."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from knn_desktop import Model
from knn_desktop.engine.evaluation.predictions import left_out_predictions
from knn_desktop.engine.experiments.samples import error_against_n, scores_against_dimensions
from knn_desktop.engine.learning.methods import learn
from knn_desktop.engine.predictor import Predictor
from knn_desktop.engine.synthetic.noise import with_noise_attributes
from knn_desktop.engine.synthetic.tables import generate
from knn_desktop.examples.example_file import SAMPLES, following, page_project, read_example, shipped
from knn_desktop.examples.placeholders import UNKNOWN, FactFinder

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


def test_there_are_three_samples_with_credit():
    sizes = {name: len(page(name).data) for name in ("iris", "wine", "penguins")}
    assert sizes == {"iris": 150, "wine": 178, "penguins": 344}
    assert all("Credit" in EXAMPLES[name].pages[0]["text"] for name in sizes)
    assert page("wine").with_settings(scaling="none")("score") < page("wine")("score") - 20


def test_the_lessons_are_numbered_in_order_and_each_leads_to_the_next():
    lessons = [read_example(path) for path in shipped()]
    assert [int(each.title.split(".")[0]) for each in lessons] == list(range(1, 19))
    assert [following(each) for each in lessons] == [*shipped()[1:], None]
    assert all("**Next:**" in each.pages[-1]["text"] for each in lessons)


def test_1_the_fish_vote_and_only_knn_gives_a_few_strays_a_region():
    assert page("01")["vote"] == "3 sea bass, 1 eel, 1 salmon ⇒ sea bass"
    both = page("01", 4)
    assert (both["centroid answer"], both["answer"], both["voting rows"]) == ("sea bass", "salmon", "60")
    strays = both.with_rows((76, 52, 0), (77, 53, 0), (78, 52, 0)).changed(probe=(77, 52))
    assert (strays["centroid answer"], strays["answer"]) == ("sea bass", "salmon")


def test_1_the_nearest_fish_misleads_in_the_exercise():
    turn = page("01", 3)
    assert turn["vote"] == "2 eel, 1 sea bass ⇒ eel" and turn.with_settings(k=1)["answer"] == "sea bass"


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
    first = page("03", 5)
    best = first.changed(settings=learn("best-k", first.data, first.project.settings))
    assert first("training score") == 100 > best("training score") and best("score") > first("score") + 3
    assert best("true error") < first("true error") - 3


def test_4_folds_vary_less_than_one_split():
    one, five = (
        [page("04")(f"score by: {by}, {seed}") for seed in range(4)] for by in ("hold-out", "5-fold")
    )
    assert np.ptp(one) >= 20 > 5 >= np.ptp(five)


def test_5_one_neighbor_settles_under_twice_the_bayes_error_and_a_growing_k_closes_on_it():
    growth = error_against_n(page("05").with_settings(k=5).model())
    one, root, five, bayes = *growth.errors.values(), growth.bayes_error
    assert (one[-4:] > 1.25 * bayes).all() and (one[-4:] < 2 * bayes).all() and np.ptp(one[-4:]) < 0.012
    assert bayes <= root[-1] < 1.03 * bayes and root[-1] < five[-1] < one[-1]


def test_6_near_rows_win_a_weighted_vote_as_worked_out_by_hand():
    both, turn = page("06"), page("06", 2)
    assert (both["A vote"], both["B answer"]) == ("3 square, 2 circle ⇒ square", "circle")
    assert both.with_settings(k=None, weighting="inverse_square")["answer"] == "circle"
    circles, squares = 1 / 5 + 1 / 16, 1 / 4 + 2 / 13
    assert turn.project.probe == (5, 7) and turn["answer"] == "square"
    assert turn("probability: circle") == round(100 * circles / (circles + squares))


def test_6_a_narrow_kernel_acts_like_one_neighbor_and_a_wide_one_blurs():
    kernels, spots = page("06", 3), np.random.default_rng(0).uniform(-2, 2, (500, 2))
    nearest = kernels.with_settings(k=1, weighting="uniform").model().predict(spots)
    assert np.mean(kernels.model().predict(spots) == nearest) > 0.97
    assert kernels("B score") < kernels("A score") - 5


def test_7_more_neighbors_give_better_probabilities_and_a_low_threshold_trades_precision_for_recall():
    shares, costs = page("07"), page("07", 3)
    one, many = (
        abs(shares(f"{panel} probability: circle") - shares("true probability: circle")) for panel in "AB"
    )
    assert shares("A probability: circle") == 100 and many < one / 3
    briers = [
        left_out_predictions(Predictor(shares.data, each)).scored_by("brier").value
        for each in shares.project.panels
    ]
    assert briers[0] > 1.5 * briers[1]
    assert costs("B recall") > costs("A recall") + 10 and costs("B precision") < costs("A precision") - 10


def test_8_the_mean_steps_the_kernel_is_smooth_and_the_parabola_follows_a_peak():
    xs = np.linspace(0, 10, 2000)
    steps, smooth = (np.abs(np.diff(page("08").model(panel).predict(xs))) for panel in (0, 1))
    assert (steps < 1e-12).mean() > 0.9 and steps.max() > 20 * smooth.max()
    peak = page("08", 2)
    mean, line, parabola = (peak("true value") - peak(f"{panel} answer") for panel in "ABC")
    assert min(mean, line) > 3 * abs(parabola)
    edge = peak.changed(probe=(0, 0))
    assert abs(edge("A answer") - edge("true value")) > 2 * abs(edge("B answer") - edge("true value"))


def test_8_past_the_edge_the_line_beats_the_mean_for_as_long_as_the_trend_holds():
    def misses(shown):
        return [abs(shown(f"{panel} answer") - shown("true value")) for panel in "AB"]

    past = page("08", 4)
    far = past.changed(probe=(past.project.view.x[0], 0))
    assert past.project.probe[0] < 0 < past.data["x"].values.min() < 0.1
    assert misses(past)[0] > 4 * misses(past)[1] and misses(far)[0] < misses(far)[1]
    assert past["A answer"] == far["A answer"]


def test_8_the_band_holds_about_nine_new_values_in_ten():
    sure = page("08", 3)
    fresh = generate(sure.data.recipe, 2000, 1)
    lower, upper = sure.model().intervals(fresh["x"].values)
    assert 0.8 < np.mean((lower <= fresh["y"].values) & (fresh["y"].values <= upper)) < 0.97


def test_9_three_norms_are_metrics_and_cosine_is_not():
    shapes, matrix, cosine = (page("09", number) for number in (1, 2, 3))
    assert [shapes(f"{panel} distance: x1, x2") for panel in "ABC"] == [5, 3.61, 3]
    for panel, metric in enumerate(("manhattan", "euclidean", "chebyshev")):
        assert shapes.model(panel).explain([1, 2]).distances[-1] == shapes.model(panel).distances()[0, 1]
        assert matrix.with_settings(metric=metric)["metric properties"] == "all four hold"
    assert cosine("distance: x1, x3") > cosine("distance: x1, x4") + cosine("distance: x4, x3")
    assert cosine["metric properties"].startswith("triangle inequality fails: d(x1, x3)")


def test_10_scaling_helps_and_an_outlier_moves_the_deviation_most():
    units, outlier = page("10"), page("10", 2)
    assert units("B score") > units("A score") + 10
    assert outlier("A scale: body mass") > 2 * units("B scale: body mass") > 2 * outlier("B scale: body mass")
    assert outlier("B distance: 1, 2") > 2 * outlier("A distance: 1, 2")
    mended = outlier.with_cell(0, "body mass", "3750")
    assert mended("A scale: body mass") < 1.25 * mended("B scale: body mass")


def test_11_a_lighter_x_keeps_the_neighbors_in_their_band():
    plain, learned = page("11"), page("11", 2)
    lighter = plain.with_settings(weights={"x": 0.01})
    assert plain["answer"] != "square" == lighter["answer"] and plain("score") < 90 < lighter("score")
    assert learned("weight: x") < learned("weight: y") / 10
    assert learned("held-out score") > learned("score before learning") + 10


def test_12_jaccard_skips_shared_absences():
    patients, pairs = page("12"), ("Jack, Mary", "Jack, Jim", "Mary, Jim")
    assert [patients(f"distance: {pair}") for pair in pairs] == [0.33, 0.67, 0.75]
    matching = patients.with_settings(metric="matching")
    assert all(matching(f"distance: {pair}") < patients(f"distance: {pair}") for pair in pairs)


def test_12_gower_counts_every_kind():
    dogs = page("12", 2)
    assert dogs.data["size"].levels == ("small", "medium", "large")
    assert (dogs["nearest to: Kit"], dogs["answer for: Kit"]) == ("Ivy", "farm")
    assert dogs.with_cell(10, "coat", "curly").with_cell(10, "barks", "no")["answer for: Kit"] == "flat"


def test_12_cosine_ignores_length():
    words = page("12", 3)
    assert [words(f"similarity: report, {other}") for other in ("long report", "recap", "notice")] == [
        1,
        0.94,
        0,
    ]
    assert words["nearest to: report"] == "long report"
    assert words.with_settings(metric="euclidean").model().distances()[0].argmax() == 2


def test_12_edit_distance_corrects_spelling():
    words = page("12", 4)
    typed = ("naybor", "distanse", "nearist")
    assert [words[f"answer for: {word}"] for word in typed] == ["neighbor", "distance", "nearest"]
    assert words("distance: distanse, distance") == pytest.approx(1 / 8, abs=0.006)


def test_13_only_ranks_and_codes_have_an_order():
    def gaps(shown):
        return [shown(f"distance: Ann, {other}") for other in ("Ben", "Cy")]

    def nominal(shown, name):
        return shown.changed(data=shown.data.with_column(name, replace(shown.data[name], kind="nominal")))

    assert [gaps(page("13", number)) for number in (1, 2, 3)] == [[0.5, 1], [1, 2], [2, 2]]
    unordered = nominal(page("13"), "size")
    assert gaps(unordered) == [1, 1] and gaps(unordered.with_settings(one_hot=True)) == [2, 2]


def test_14_gain_favors_the_day_and_gain_ratio_the_sky():
    gains, ratios = page("14"), page("14", 2)
    assert [gains(fact) for fact in ("entropy", "gain: sky", "gain: wind", "weight: socks")] == [
        1,
        0.75,
        0.19,
        0,
    ]
    assert [ratios(f"{fact}: day") for fact in ("gain", "split information", "gain ratio")] == [1, 3, 0.33]
    assert ratios["heaviest attributes"].startswith("sky")


def test_15_noise_bunches_the_distances_and_weights_or_selection_win_the_score_back():
    steps = [page("15").changed(data=with_noise_attributes(page("15").data, n)) for n in (0, 10, 50, 200)]
    scores, contrasts = ([step(fact) for step in steps] for fact in ("score", "nearest over farthest"))
    assert scores == sorted(scores, reverse=True) and scores[0] > 90 > 65 > scores[-1]
    assert contrasts == sorted(contrasts) and contrasts[0] < 10 < 70 < contrasts[-1]
    for cured in (page("15", 3), page("15", 4)):
        assert cured("score before learning") < 80 < 90 < cured("held-out score")
        assert "noise" not in cured["heaviest attributes"] and cured("nearest over farthest") < 10


def test_15_the_chart_has_the_score_of_each_table_that_the_slider_makes():
    iris = page("15")
    scores = scores_against_dimensions(Predictor(with_noise_attributes(iris.data, 7), iris.project.settings))
    for count in (0, 7, 200):
        noisy = iris.changed(data=with_noise_attributes(iris.data, count))
        assert round(100 * scores[4 + count].value) == noisy("score")
    learned = page("15", 4)
    assert (
        scores_against_dimensions(Predictor(learned.data, learned.project.settings))[34].value
        == scores[34].value
    )


def test_16_condensing_keeps_the_map_and_editing_first_drops_the_mistakes():
    clean, noisy = page("16"), page("16", 3)
    assert clean("B voting rows") < 0.1 * clean("rows") and clean("B same map") >= 90
    assert clean("B held-out score") >= clean("A held-out score") - 2
    assert noisy("B voting rows") < noisy("A voting rows") / 4
    assert noisy("A held-out score") + 4 < noisy("B held-out score") <= 91


def test_17_a_networks_features_beat_the_raw_attributes():
    hidden, outputs = page("17", 2), page("17", 3)
    assert page("17")("held-out score") == hidden("score before learning") < hidden("held-out score") - 15
    assert outputs("held-out score") > outputs("score before learning")


def test_18_auto_wins_on_folds_that_it_never_saw():
    auto = page("18", 2)
    assert auto.project.settings.folds is not None
    assert auto("score") > max(auto("score before learning"), page("18")("score")) + 8
