"""The rules of docs/architecture.md that import-linter cannot check."""

import ast
from collections import Counter
from pathlib import Path

import knn_desktop

PACKAGE = Path(knn_desktop.__file__).parent
MODULES = sorted(PACKAGE.rglob("*.py"))
MOST_MODULES = 15


def test_no_class_name_is_used_twice():
    nodes = (node for path in MODULES for node in ast.walk(ast.parse(path.read_bytes())))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert names["Settings"] == 1
    assert [name for name, count in names.items() if count > 1] == []


def test_no_folder_is_crowded():
    sizes = Counter(path.parent.relative_to(PACKAGE) for path in MODULES if path.name != "__init__.py")
    assert {folder: size for folder, size in sizes.items() if size > MOST_MODULES} == {}
