import pytest

from knn_desktop.files.options import ReadOptions
from knn_desktop.files.tables.read import read


@pytest.fixture
def saved(tmp_path):
    """Writes text, with ` / ` between lines, or bytes to a file."""

    def save(content, name="table.csv", encoding="utf-8"):
        if isinstance(content, str):
            content = content.replace(" / ", "\n").encode(encoding)
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


@pytest.fixture
def small_blocks(monkeypatch):
    """So that a short file has many borders between blocks."""
    monkeypatch.setattr("knn_desktop.files.tables.formats.text.PIECE_CHARACTERS", 4000)


@pytest.fixture
def reading(saved):
    return lambda content, **options: read(saved(content), ReadOptions(**options))


@pytest.fixture
def table(reading):
    return lambda content, **options: reading(content, **options).data


@pytest.fixture
def described():
    """All that makes two tables the same."""
    return lambda data: (data.target, [(c.name, c.kind, c.used, c.texts()) for c in data.columns])
