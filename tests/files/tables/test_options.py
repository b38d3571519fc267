import pytest

from knn_desktop import InputError, read_table


@pytest.mark.parametrize("path", [None, 3, b"fish.csv", ["fish.csv"], "fish\0.csv"])
def test_what_is_no_path_is_refused(path):
    with pytest.raises(InputError, match="must name a file"):
        read_table(path)


@pytest.mark.parametrize(
    "options",
    [
        {"target": 1},
        {"ignore": 1},
        {"ignore": [1]},
        {"kinds": ["x"]},
        {"kinds": {"x": float}},
        {"sheet": 0},
        {"separator": 1},
        {"encoding": 8},
        {"header": 0},
        {"header": "no"},
        {"na_is_missing": "no"},
        {"transpose": "yes"},
        {"missing": [None]},
        {"most_rows": "5"},
        {"like": "fish.csv"},
        {"sep": ","},
    ],
)
def test_a_wrong_option_is_refused_by_its_name(saved, options):
    with pytest.raises(InputError, match=next(iter(options))):
        read_table(saved("x,c / 1,a / 2,b"), **options)
