"""What can be said of the dependencies without installing them. lowest_versions.py tries the rest."""

import ast
import sys
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from installer.layout import PYPROJECT, ROOT

ALLOWED = {
    canonicalize_name(r.name): r.specifier for r in map(Requirement, PYPROJECT["project"]["dependencies"])
}


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("pyside6-essentials", "6.8.3"),  # shows no map, or crashes
        ("matplotlib", "3.10.8"),  # does not shape Arabic or Hindi
        ("pyarrow", "17.0.0"),  # cannot cast the text of a polars frame
        ("scikit-learn", "1.8.0"),  # finds no column names in a frame of polars 2
        ("uharfbuzz", "0.39.0"),  # fontTools cannot embed a font in a PDF with it
    ],
)
def test_a_version_that_is_known_to_fail_is_not_allowed(name, version):
    assert version not in ALLOWED[name]


def test_every_dependency_has_a_lower_bound():
    assert [name for name, versions in ALLOWED.items() if [v.operator for v in versions] != [">="]] == []


def imported_packages():
    for path in (ROOT / "knn_desktop").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    providers = packages_distributions()
    others = {*imported_packages()} - {"knn_desktop", *sys.stdlib_module_names}
    assert {n for n in others if ALLOWED.keys().isdisjoint(map(canonicalize_name, providers[n]))} == set()
