"""Just past each limit, the command refuses in one line, before it takes much memory."""

import tracemalloc
from importlib import import_module

import pytest

from knn_desktop.cli import main


def labeled(rows, classes):
    return "x,class\n" + "".join(f"{row}.5,k{row % classes}\n" for row in range(rows))


CASES = {
    "10 million rows": (lambda: "x,c\n" + "1,a\n" * 10_000_001, ["inspect"]),
    "20,000 columns": (lambda: (",".join(["1.5"] * 20_001) + "\n") * 3, ["inspect"]),
    # The count of lines decides it, before the later ones are read.
    "200 million cells": (lambda: (",".join("1" * 100) + "\n") * 2001 + "1\n" * 1_998_000, ["inspect"]),
    "1,000 classes": (lambda: labeled(3003, 1001), ["evaluate", "--target", "class"]),
    "20,000 rows for a distance matrix": (lambda: labeled(20_001, 3), ["distances"]),
    "100 megapixels": (
        lambda: labeled(20, 2),
        ["plot", "-o", "map.png", "--size", "254x254mm", "--dpi", "1001"],
    ),
}


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def refusal(command, *options):
        import_module("knn_desktop.figures.export.scenes")  # slow while memory is traced
        tracemalloc.start()
        status = main([command, "table.csv", *options])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        output, error = capsys.readouterr()
        assert (status, output, error.count("\n")) == (2, "", 1)
        assert peak < 100e6
        return error

    return refusal


@pytest.mark.parametrize("limit", CASES)
def test_just_past_a_limit_is_refused(limit, refusal, tmp_path):
    text, arguments = CASES[limit]
    (tmp_path / "table.csv").write_text(text())
    assert f"past the limit of {limit}." in refusal(*arguments)


def test_a_file_just_past_the_limit_is_refused_unread(refusal, tmp_path):
    with (tmp_path / "table.csv").open("wb") as file:
        file.truncate(2 * 2**30 + 1)
    assert "past the limit of 2 GiB." in refusal("inspect")
