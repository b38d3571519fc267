"""Numbers as names, and headers of several rows."""

from dataclasses import replace

import pytest

from knn_desktop.files.tables.read import read


def spectra(columns, labels=("olive", "rape"), rows=8):
    """Lines of a label and fractions in no order."""
    cells = [[f"0.{(37 * r + 53 * c * c + r * c) % 89 + 11}" for c in range(columns)] for r in range(rows)]
    return " / ".join(",".join([*labels[r % 2 :][:1], *row]) for r, row in enumerate(cells))


@pytest.mark.parametrize(
    "header",
    [
        "oil,400,410,420,430",
        "oil,400,700",
        "oil,899.5,901.1,902.6,904.2,905.7,907.3",
        "oil,4000,3500,2000,900",
        "oil,7157,672,1956,348",
        "oil,1990,2000,2005,2020",
        "oil,0.1,0.2,0.3,0.4",
        "oil,400 nm,410 nm,420 nm",
        "oil,1/22/20,1/23/20,1/24/20",
        "oil,00:00,06:00,12:00",
        "oil,<18,18-65,>65",
    ],
)
@pytest.mark.parametrize("above", ["", "Scans of the oils /  / "])
def test_numbers_above_unlike_numbers_are_names(table, header, above):
    data = table(f"{above}{header} / {spectra(header.count(','))}")
    assert (data.names, len(data), data.class_names) == (header.split(","), 8, ("olive", "rape"))


def test_numbers_are_names_with_no_labels_and_below_an_exports_details(table):
    assert table("400,410,420 / " + spectra(3, ())).names == ["400", "410", "420"]
    assert len(table("Scanned,2031-05-04,,, / oil,400,410,420,430 / " + spectra(4))) == 8


@pytest.mark.parametrize("header", ["land,1990,2000,2005", "mouse,0,7,14"])
def test_years_and_days_are_names_above_whole_numbers_of_their_size(table, header):
    rows = " / ".join(f"m{r},{r * r * 90},{7 + r * 400},{r * 311 + 3}" for r in range(8))
    assert table(f"{header} / {rows}").names == header.split(",")


def test_numbers_as_names_are_noted_and_one_click_makes_them_a_row(saved):
    path = saved("oil,400,410,420 / " + spectra(3))
    found = read(path)
    (switch,) = found.switches
    assert "line 1" in switch.note
    assert len(read(path, replace(found.options, **switch.change)).data) == 9


@pytest.mark.parametrize(
    "text",
    [
        "olive,400,410,420 / " + spectra(3),
        "palm,0.35,0.21,0.77 / " + spectra(3),
        "palm,0,0,0 / " + spectra(3),
        "6-8,pilot / <6,driver / <6,pilot / 6-8,pilot / <6,driver",
        "1,2,3,4 / 2,3,4,5 / 3,4,5,6 / 4,5,6,7",
        "1,2,3,4,5 / 3,1,4,4,2 / 5,5,1,2,3 / 2,2,3,1,1",
        "elephant,6654,5712 / cat,3,25 / dog,14,70 / rat,1,2 / pig,92,180",
        "all,900,1300,1100 / a,3,25,7 / b,14,70,9 / c,1,2,30 / d,92,80,4",
    ],
)
def test_a_first_row_that_is_only_unusual_stays_a_row(table, text):
    assert len(table(text)) == text.count(" / ") + 1


LEAVES = "5,3.1,0.9,0.42,alder / 5.5,3.3,1.3,0.36,birch / 4.5,2.8,0.8,0.39,alder"
NAMES = ["Blade length", "Blade width", "Stalk length", "Stalk width", "Tree"]


@pytest.mark.parametrize(
    "header",
    [
        "Blade,,Stalk,,Tree / length,width,length,width,",
        "Blade,,Stalk,, / length,width,length,width,Tree",
        "Blade,,Stalk / length,width,length,width,Tree",
        "Blade,Blade,Stalk,Stalk,Tree / length,width,length,width,Tree",
        "Leaves,,,, / Blade,,Stalk,,Tree / length,width,length,width, / cm,cm,cm,mm,",
    ],
)
def test_groups_above_the_names_are_joined_to_them(reading, header):
    found = reading(f"{header} / {LEAVES}")
    assert (found.data.names, len(found.data)) == (NAMES, 3)
    assert any("joined" in note for note in found.warnings)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Oats,,Rye,,Tree / 2019,2020,2019,2020,", "Oats 2019,Oats 2020,Rye 2019,Rye 2020,Tree"),
        ("2019,,2020,, / oats,rye,oats,rye,Tree", "2019 oats,2019 rye,2020 oats,2020 rye,Tree"),
        ("Oats,,Rye,,Tree / 1,2,1,2,", "Oats 1,Oats 2,Rye 1,Rye 2,Tree"),
        ("Oats,,Rye,,Tree /  / x,y,x,y,", "Oats x,Oats y,Rye x,Rye y,Tree"),
        ("a,b,c,d,Tree / float,float,float,float,string / cm,cm,g,g,", "a,b,c,d,Tree"),
        ("age,Blade,,mass,Tree / ,length,width,,", "age,Blade length,Blade width,mass,Tree"),
        ("Size,,Other,, / a,b,c,d,Tree", "a,b,c,d,Tree"),
        ("Leaves,,,, / a,a,c,d,Tree", "a,a (2),c,d,Tree"),
        ("a,b,c,d,Tree / cm,cm,g,g,", "a,b,c,d,Tree"),
    ],
)
def test_only_groups_that_the_names_need_are_joined(table, header, names):
    data = table(f"{header} / {LEAVES}")
    assert (data.names, len(data)) == (names.split(","), 3)


def test_three_levels_and_the_row_names_of_pandas_are_joined(table):
    rows = " / 0,1.5,2.5,3.5,4.5,5.5,6.5,7.5,8.5 / 1,2.5,1.5,4.5,3.5,6.5,5.5,8.5,7.5"
    data = table(",A,A,A,A,B,B,B,B / ,p,p,q,q,p,p,q,q / ,x,y,x,y,x,y,x,y / id,,,,,,,," + rows)
    assert (data.names[:3], data.names[-1], len(data)) == (["id", "A p x", "A p y"], "B q y", 2)


ANSWERS = " / ".join(
    f"R_{r},{20 + 3 * r},{('Agree', 'Unsure')[r % 2]},{('Yes', 'No')[r % 3 > 0]}" for r in range(9)
)
QUESTIONS = 'Response,Your age?,"Mornings, on the whole,\nsuit me",Do you cycle?'
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{n}"",""timeZone"":""Z""}}"' for n in range(4))


@pytest.mark.parametrize(
    "between",
    [
        f"{QUESTIONS} / {IMPORT_IDS}",
        f"Response,Age,Mornings,Cycle / {IMPORT_IDS}",
        QUESTIONS,
        "Response,Age in years,Q2,Cycles to work",
        IMPORT_IDS,
        "#meta+id,#age,#indicator+mornings,#status",
    ],
)
def test_questions_and_tags_under_the_header_are_skipped(reading, table, described, between):
    found = reading(f"ResponseId,Q1,Q2,Q3 / {between} / {ANSWERS}")
    assert described(found.data) == described(table(f"ResponseId,Q1,Q2,Q3 / {ANSWERS}"))
    assert "line 2" in found.warnings[0]


def test_questions_are_skipped_where_all_answers_are_words(table):
    assert len(table("Q1,Q2 / Early riser?,Do you cycle? / " + "Agree,No / Unsure,Yes / " * 4)) == 8


@pytest.mark.parametrize(
    "first", ["R_x,not given,Agree,No", "R_x,,Strongly disagree,Prefer not to say", "R_x,25,Why?,Why not?"]
)
def test_an_odd_first_answer_is_a_row(table, first):
    assert len(table(f"ResponseId,Q1,Q2,Q3 / {first} / {ANSWERS}")) == 10
