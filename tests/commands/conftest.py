import pytest

from knn_desktop.cli import main


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs `knn` in an empty folder, and gives its status, its output and its standard error."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = main([*map(str, words)])
        return status, *capsys.readouterr()

    return run
