"""Files that are not tables, and tables that only look so."""

import pickle
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pytest

from knn_desktop import InputError, read_table
from knn_desktop.cli import main
from knn_desktop.examples.example_file import EXAMPLES


@pytest.mark.parametrize("command", ["plot", "inspect", "evaluate"])
def test_a_command_says_that_a_file_is_an_example(command, tmp_path, capsys):
    output = ["-o", str(tmp_path / "a.png")] if command == "plot" else []
    for path in sorted(EXAMPLES.glob("*.toml")):
        assert main([command, str(path), *output]) != 0
        assert "This is an example, not a table" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("lesson.txt", '[[page]] / text = """ / One, two / """', "an example"),
        ("a.txt", '[tool] / name = "a" / size = 3', "a TOML file"),
        ("a.toml", 'title = "unfinished / k = 3', "a TOML file"),
        ("a.py", "import os / print(1, 2)", "a program's source"),
        ("a.yml", "name: a / size: 3", "a file of settings"),
        ("a.csv", "version https://git-lfs.github.com/spec/v1 / oid sha256:0a / size 9", "Git LFS"),
        ("a.csv", b"%PDF-1.7\n\xe2\xe3\0\0", "a PDF document"),
        ("a.csv", b"\xff\xd8\xff\xe0\0\x10JFIF", "a picture"),
        ("a.csv", b"PAR1\x15\x04\x15", "Parquet file is damaged"),
        ("a.csv", b"$FL2@(#) SPSS DATA FILE", "SPSS file is damaged"),
        ("a.csv", pickle.dumps([1, 2]), "a Python pickle"),
    ],
)
def test_another_format_is_named(saved, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read_table(saved(content, name))


def test_arrays_databases_and_documents_are_named(tmp_path):
    np.save(tmp_path / "a.npy", np.eye(2))
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.execute("create table t (x)")
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("word/document.xml", "<a/>")
    with zipfile.ZipFile(tmp_path / "a.odt", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        archive.writestr("content.xml", "<a/>")
    for suffix, cause in [("npy", "NumPy"), ("db", "SQLite"), ("docx", "Word"), ("odt", "OpenDocument text")]:
        with pytest.raises(InputError, match=cause):
            read_table(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.toml", "x,c / 1,a / 2,b"),
        ("a.csv", "[Header] / rate = 100 / x,c / 1,a / 2,b"),
        ("a.csv", "PAR1,c / 1,a / 2,b"),
    ],
)
def test_a_table_is_read_whatever_its_name_or_first_lines(saved, name, text):
    assert read_table(saved(text, name)).class_names == ("a", "b")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("piece", ['a ""long"" word ', "1 2 3, and so on\n", "a;b\r\n"])
@pytest.mark.parametrize("before", [0, 400])
def test_a_quoted_cell_of_160_kb_is_read(table, separator, piece, before):
    cell = piece * (160_000 // len(piece))
    rows = [("x", "remark", "c"), *[("1", "short", "a")] * before, ("2", f'"{cell}"', "b"), ("3", "end", "a")]
    data = table("\n".join(map(separator.join, rows)))
    assert (data.names, data["c"].texts()[-2:], len(data)) == (["x", "remark", "c"], ["b", "a"], before + 2)
    assert data["remark"].texts()[-2].split() == cell.replace('""', '"').split()
