"""Limits, codes for missing, durations, signs and units: what must be a number, and what must not."""

from dataclasses import replace
from datetime import datetime, time, timedelta

import numpy as np
import openpyxl
import pytest

from knn_desktop import Model, Settings, read_table
from knn_desktop.figures.axis import Axis
from knn_desktop.files.options import ReadOptions
from knn_desktop.files.projects.archive import read_project, write_project
from knn_desktop.files.tables.read import read
from knn_desktop.files.tables.write import write_table
from knn_desktop.project import Project
from knn_desktop.wording import spell_prediction

NEAR_12 = [10 + row / 4 for row in range(30)]


def column_of(cells):
    return "x\tv\tclass / " + " / ".join(f"{n}.5\t{cell}\t{'ab'[n % 2]}" for n, cell in enumerate(cells))


def queries_of(saved, training, cells):
    text = "x\tv / " + " / ".join(f"1.5\t{cell}" for cell in cells)
    return read(saved(text, "queries.csv"), ReadOptions(like=training)).data["v"]


BELOW = dict.fromkeys(["<0.05", "< 0,05", "<=0.05", "≤0.05", "＜0.05", "<5e-2"], 0.05)
OTHER_LIMITS = {">250": 250, "≥ 250": 250, ">$250": 250, "<-4": -4, "<LOD": 10, "BDL": 10}


@pytest.mark.parametrize(("cell", "number"), (BELOW | OTHER_LIMITS).items())
@pytest.mark.parametrize("rows", [3, 30])
def test_a_limit_is_its_number_with_a_note(reading, cell, number, rows):
    found = reading(column_of([cell] * rows + NEAR_12[:rows]))
    assert found.data["v"].values.tolist() == [number] * rows + NEAR_12[:rows]
    assert f"“{cell}” is read as {number}" in found.warnings[0]


def test_a_limit_can_have_the_columns_unit(table):
    assert table(column_of(["<0.05 mg/L", "0.7 mg/L", "1.2 mg/L"]))["v"].values.tolist() == [0.05, 0.7, 1.2]


def test_queries_that_are_all_below_the_limit_are_the_cleanest(saved, table):
    training = table(column_of(["<0.05", "0.8"] * 6))
    assert queries_of(saved, training, ["<0.05", "<0.05"]).values.tolist() == [0.05, 0.05]
    assert queries_of(saved, training, ["<LOD", "0.9"]).values.tolist() == [0.05, 0.9]


@pytest.mark.parametrize(
    "cells",
    [["<=50K", ">50K"], ["<5", ">=5"], ["<30", "30-40", ">40"], ["1", "2", ">2"], ["<1", "1", "2", "3"]],
)
def test_bounds_that_name_groups_stay_apart(table, cells):
    assert table(column_of(cells * 2))["v"].texts() == cells * 2


@pytest.mark.parametrize("code", ["-999", "−999", "-999.0", "-9999", "-99.9", "9999", "999", "-999.25"])
def test_a_usual_code_far_from_the_values_is_missing_and_one_click_takes_it_back(saved, code):
    path = saved(column_of([*NEAR_12, code, code]))
    found = read(path)
    (switch,) = found.switches
    assert (found.data["v"].missing, switch.note in found.warnings) == (2, True)
    again = read(path, replace(found.options, **switch.change))
    assert (again.data["v"].missing, again.switches) == (0, ())


@pytest.mark.parametrize(
    "cells",
    [
        [*range(-7000, 7000, 450), -999],
        [*range(-900, 0, 45), -999],
        [*NEAR_12, -998],
        [1, 2, 3, 99],
        [*range(18, 60, 2), 99],
        [*range(19, 140, 10), 999],
        [999] * 40 + [*range(0, 24, 2)],
    ],
)
def test_a_number_that_could_be_real_is_kept(table, cells):
    assert table(column_of(cells))["v"].values.tolist() == cells


def test_a_code_shown_by_one_column_counts_where_it_is_the_only_negative(table):
    rows = [f"{value},{5000 * n},a" for n, value in enumerate(NEAR_12)]
    data = table(" / ".join(["t,income,class", *rows, "-999,-999,b"]))
    assert (data["t"].missing, data["income"].missing) == (1, 1)


def test_any_code_can_be_named(saved):
    path = saved("x,c,when,class / 0,ND,2031-05-04,a / 2.5,red,1900-01-01,b / 0.0,blue,2031-05-06,a")
    data = read_table(path, missing=[0, "nd", "1900-01-01"])
    assert [column.missing for column in data.columns] == [2, 1, 1, 0]
    assert read_table(saved(column_of([*NEAR_12, 11])), missing=11)["v"].missing == 2


def test_a_second_file_has_the_tables_codes(saved, table):
    coded = column_of([*NEAR_12, -999])
    assert queries_of(saved, table(coded), [-999]).missing == 1
    assert queries_of(saved, table(coded, missing=("none",)), [-999]).missing == 0
    assert queries_of(saved, table(column_of(NEAR_12), missing=("7",)), [7]).missing == 1
    assert queries_of(saved, table(column_of(NEAR_12)), [99, 999]).missing == 0


def test_a_code_kept_as_a_number_survives_saving(table, tmp_path):
    write_table(table(column_of([*NEAR_12, -999]), missing=("none",)), tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv")["v"].values[-1] == -999


@pytest.mark.parametrize(
    ("cells", "seconds", "shown"),
    [
        (["38:31", "5:02"], [2311, 302], ["38:31", "5:02"]),
        (["25:57:18", "0:00:30"], [93438, 30], ["25:57:18", "0:00:30"]),
        (["58:31", "5:30", "1:02:10"], [3511, 330, 3730], ["0:58:31", "0:05:30", "1:02:10"]),
        (["1:23.45", "-0:02,5"], [83.45, -2.5], ["1:23.45", "-0:02.5"]),
        (["07:30", "19:45"], [27000, 71100], ["7:30:00", "19:45:00"]),
        (["7:30", "7:45:10"], [27000, 27910], ["7:30:00", "7:45:10"]),
        (["7:30 AM", "7:45 pm"], [27000, 71100], ["7:30:00", "19:45:00"]),
        (["1h 20m", "45m", "PT2H"], [4800, 2700, 7200], ["1:20:00", "0:45:00", "2:00:00"]),
        (["1 day, 2:00:00", "0 days 00:10:00"], [93600, 600], ["26:00:00", "0:10:00"]),
    ],
)
def test_times_are_quantities_that_are_shown_and_saved_as_times(table, tmp_path, cells, seconds, shown):
    data = table(column_of(cells))
    assert (data["v"].kind, data["v"].values.tolist(), data["v"].texts()) == ("duration", seconds, shown)
    write_table(data, tmp_path / "out.csv")
    write_project(Project(data), tmp_path / "out.knn")
    for again in (read_table(tmp_path / "out.csv"), read_project(tmp_path / "out.knn").data):
        assert (again["v"].kind, again["v"].values.tolist()) == ("duration", seconds)


@pytest.mark.parametrize("cells", [["1:10", "1:20", "1:100"], ["3:1", "2:0"], ["2D", "3D"], ["16:9", "4:3"]])
def test_ratios_and_codes_are_no_times(table, cells):
    assert table(column_of(cells))["v"].texts() == cells


def test_a_workbook_gives_the_same_durations_as_text(table, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["lap", "clock", "class"])
    book.active.append([timedelta(minutes=38, seconds=31), time(0, 30), "a"])
    book.active.append([timedelta(hours=25, seconds=18), datetime(1900, 1, 1, 1, 1), "b"])
    book.save(tmp_path / "laps.xlsx")
    sheet, text = (
        read_table(tmp_path / "laps.xlsx"),
        table("lap,clock,class / 38:31,0:30:00,a / 25:00:18,25:01:00,b"),
    )
    assert [(c.kind, c.texts()) for c in sheet.columns] == [(c.kind, c.texts()) for c in text.columns]
    assert sheet["lap"].values.tolist() == [2311, 90018]


def test_a_query_with_two_parts_is_read_on_the_tables_scale(saved, table):
    assert queries_of(saved, table(column_of(["3:10:05", "4:30:10"])), ["3:45"]).values[0] == 13500
    assert queries_of(saved, table(column_of(["3:10", "4:30"])), ["3:45"]).values[0] == 225


def test_a_duration_is_a_target_that_is_predicted_as_a_time(table):
    data = table("age,finish / 20.5,3:00:00 / 30.5,4:00:01 / 60.5,26:00:00")
    (value,) = Model(data, Settings(k=2)).predict([[25.0]])
    assert (data.target, value, spell_prediction(data["finish"], 12601.2)) == ("finish", 12600.5, "3:30:01")


def test_an_axis_of_durations_has_round_times():
    axis = Axis("pace", kind="duration")
    assert [label for _, label in axis.ticks(1100, 3500, 5)] == ["20:00", "30:00", "40:00", "50:00"]
    assert [label for _, label in axis.ticks(7000, 20000, 5)] == ["2:00:00", "3:00:00", "4:00:00", "5:00:00"]
    assert axis.spell(2311.4, 3) == "38:31"


@pytest.mark.parametrize(("cell", "day"), [("01-Mar-72", "1972-03-01"), ("1 March 68", "2068-03-01")])
def test_a_short_year_has_one_century_however_the_month_is_written(table, cell, day):
    assert table(column_of([cell, cell]))["v"].texts()[0] == day


@pytest.mark.parametrize("labels", [["'-1'", "'1'"], ["'+'", "'-'"], ["'+ve'", "'-ve'"]])
def test_labels_in_single_quotes_stay_as_written(table, tmp_path, labels):
    data = table(f"x,c / 1,{labels[0]} / 8,{labels[1]}")
    write_table(data, tmp_path / "out.csv")
    assert data["c"].texts() == read_table(tmp_path / "out.csv")["c"].texts()
    assert sorted(data.class_names) == sorted(labels)


@pytest.mark.parametrize(
    "form", ["ฃ{}", "Â£{}", "₦{}", "Rs. {}", "R{}", "{}kWh", "{}円", "{} mg/m3", "{}″", "{},-"]
)
def test_numbers_that_share_any_sign_or_unit_are_numbers(saved, table, form):
    data = table(column_of([form.format(number) for number in (7, 3, 10, 25)]))
    assert data["v"].values.tolist() == [7, 3, 10, 25]
    assert queries_of(saved, data, [form.format(4)]).values.tolist() == [4]


def test_a_unit_may_be_singular(table):
    assert table(column_of(["1 year", "2 years", "7 Years"]))["v"].values.tolist() == [1, 2, 7]


@pytest.mark.parametrize("form", ["A{}", "Site {}", "#{}", "{}B", "第{}", "v{}.1"])
def test_numbered_codes_are_not_numbers(table, form):
    cells = [form.format(number) for number in (7, 3, 10, 25)]
    assert table(column_of(cells))["v"].texts() == cells


def test_prices_are_numbers_in_a_wrong_encoding_too(saved):
    path = saved(column_of([f"£{7 * row % 11}" for row in range(30)]), encoding="cp1252")
    for encoding in (None, "cp874", "cp1250"):
        assert read_table(path, encoding=encoding)["v"].values[:3].tolist() == [0, 7, 3]


def test_a_guessed_legacy_encoding_shows_a_word_and_offers_western(saved, monkeypatch):
    monkeypatch.setattr("chardet.detect", lambda *_, **__: {"encoding": "cp1251"})
    path = saved("x,c / 1,café / 2,thé", encoding="cp1252")
    found = read(path)
    (switch,) = found.switches
    assert "Cyrillic" in switch.note and "“cafй”" in switch.note and switch.note in found.warnings
    again = read(path, replace(found.options, **switch.change))
    assert (again.data.class_names, again.data.notes) == (("café", "thé"), ())
    monkeypatch.undo()
    assert read(saved("x,c / 1,café / 2,thé")).data.notes == ()


def test_full_width_forms_are_the_ordinary_ones(saved, table):
    assert table("x,class / 1,Ａ型 / 2,A型 / 3,Ａ型 / 4,B型").class_names == ("A型", "B型")
    assert table("x,class / 1,Ａ / 2,A / 3,a / 4,b").class_names == ("A", "a", "b")
    assert table("x,class / 1,10² / 2,102").class_names == ("102", "10²")
    assert table(column_of(["１２．５ｋｇ", "－３ kg", "ＮＡ"]))["v"].texts() == ["12.5", "-3", ""]
    assert table(column_of(["２０３１／０５／２４", "2031/05/25"]))["v"].texts()[0] == "2031-05-24"
    assert queries_of(saved, table(column_of(["A1", "B2"])), ["Ｂ２"]).texts() == ["B2"]


def test_a_closing_period_makes_no_other_label(saved, table):
    assert table("x,class / 1,male / 2,male. / 3,male / 4,etc.").class_names == ("etc.", "male")
    assert queries_of(saved, table(column_of(["<=50K", ">50K"])), [">50K."]).texts() == [">50K"]


@pytest.mark.parametrize("ids", [["Ａ1", "A1", "b2", "B2"], ["１２", "13", "14", "15"]])
def test_ids_stay_as_written(table, ids):
    data = table("id,x,class / " + " / ".join(f"{name},{n}.5,a" for n, name in enumerate(ids)))
    assert (data["id"].kind, data["id"].texts()) == ("id", ids)
    assert np.array_equal(data["x"].values, [0.5, 1.5, 2.5, 3.5])


@pytest.mark.parametrize(
    ("cell", "number"), [("90+", 90), ("90 or older", 90), ("not detected", 10), ("Non-detect", 10)]
)
def test_a_limit_in_other_words_is_no_gap(reading, cell, number):
    assert reading(column_of([cell] * 3 + NEAR_12)).data["v"].values[0] == number


@pytest.mark.parametrize(("other", "number"), [("<0.5", 0.5), ("11", np.nan)])
def test_nd_is_not_detected_only_beside_a_limit(reading, other, number):
    np.testing.assert_equal(reading(column_of(["ND", other, *NEAR_12])).data["v"].values[0], number)


@pytest.mark.parametrize("cells", [["1+", "2+", "3+"], ["18-29", "30-64", "65+"]])
def test_grades_and_groups_with_a_plus_stay_labels(reading, cells):
    assert reading(column_of(cells * 4)).data["v"].levels == tuple(cells)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$300k", "$1.2M", "$950,000", "$2 bn"], [3e5, 1.2e6, 9.5e5, 2e9]),
        (["300k €", "1,5 Mio €", "20 €"], [3e5, 1.5e6, 20]),
        (["£(3)", "£ (4.50)", "(£5)", "£6"], [-3, -4.5, -5, 6]),
        (["1h02", "0h45", "2 h 30"], [3720, 2700, 9000]),
    ],
)
def test_money_and_times_in_short(reading, cells, numbers):
    assert reading(column_of(cells)).data["v"].values.tolist() == numbers


@pytest.mark.parametrize("codes", [(97, 98, 99), (77, 99), (-9, -8, -7), (998, 999), (-99, -88)])
def test_a_set_of_survey_codes_is_missing(reading, codes):
    answers = [1 + row % 3 / 2 for row in range(30)]
    values = reading(column_of([*codes, *answers])).data["v"].values
    np.testing.assert_equal(values, [np.nan] * len(codes) + answers)


def test_ages_up_to_99_and_a_lone_88_are_no_codes(reading):
    assert reading(column_of(range(60, 100))).data["v"].missing == 0
    assert reading(column_of([88, *NEAR_12])).data["v"].missing == 0


@pytest.mark.parametrize(
    "years", [range(1940, 2006, 5), range(1930, 1980, 7), range(1985, 2040, 6), range(2010, 2035, 4)]
)
def test_two_digit_years_lie_together_in_a_table_and_its_queries(reading, saved, years):
    cells, expected = [f"25/03/{year % 100:02}" for year in years], [f"{year}-03-25" for year in years]
    data = reading(column_of(cells)).data
    assert data["v"].texts() == expected
    assert queries_of(saved, data, cells[:1]).texts() == expected[:1]


@pytest.mark.parametrize(
    ("usual", "cells", "numbers"),
    [
        ("{} kg", ["150 lb", "160 lbs", "70"], [np.nan, np.nan, 70]),
        ("{} kg", ["150 lb", "160 lb", "70 kg"], [np.nan, np.nan, 70]),
        ("{} kg", ["70 KG", "71 KG"], [70, 71]),
        ("${}", ["€70"], [np.nan]),
        ("${}", ["70 USD"], [70]),
        ("{}", ["70 kg"], [70]),
    ],
)
def test_queries_in_another_unit_are_not_taken_for_the_tables(reading, saved, usual, cells, numbers):
    training = reading(column_of(map(usual.format, NEAR_12))).data
    np.testing.assert_equal(queries_of(saved, training, cells).values, numbers)
