import io
import json
import pickle
import zipfile
from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass, replace
from typing import Any, get_args

import numpy as np
import pytest

from knn_desktop import Dataset, InputError, Model, Settings, read_table
from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.conventions import ColumnConventions, Conventions
from knn_desktop.engine.data.log_scale import LogScale
from knn_desktop.engine.data.synthetic_recipe import Recipe
from knn_desktop.engine.learning import cross_validation
from knn_desktop.engine.learning.methods import learn
from knn_desktop.engine.projection import Axes
from knn_desktop.engine.runtime import limits
from knn_desktop.engine.runtime.progress import Canceled
from knn_desktop.figure_options import FigureOptions
from knn_desktop.figures.scene import Scene
from knn_desktop.files.projects.archive import write_project
from knn_desktop.files.projects.schema import ARRAY_TYPES, field_types
from knn_desktop.files.tables.read import read
from knn_desktop.project import ClassStyle, ColumnKind, Layers, Project, View


def mixed_table(rows=40):
    rng = np.random.default_rng(3)
    size = rng.normal(size=rows)
    columns = (
        Column.of_labels("name", [f"fish {n}" for n in range(rows)], "id"),
        Column("size <cm>", "numeric", np.where(np.arange(rows) == 4, np.nan, size)),
        Column("mass", "numeric", 1e9 + rng.random(rows) / 3),
        Column("caught", "date", rng.uniform(2e4, 2.1e4, rows)),
        Column("fins", "ordinal", rng.integers(0, 3, rows) * 1.0, ("few", "some", "many")),
        Column.of_labels("bay", rng.choice(["north", "鮭", ""], rows).tolist()),
        Column("tagged", "asymmetric", rng.integers(0, 2, rows) * 1.0, ("no", "yes")),
        Column("spare", "numeric", rng.random(rows), used=False, log=LogScale(0.25)),
        Column("kind", "nominal", (size > 0) * 1.0, ("sprat", "=eel", "empty class")),
    )
    return Dataset(columns, "kind", ("A note.",), np.arange(rows) * 3, {"sprat": "sprat"})


def auto_settings():
    """With a product, a kernel regression, a category of many states, gaps and folds."""
    rng = np.random.default_rng(0)
    a, b, towns = rng.normal(size=400), rng.normal(size=400), rng.integers(80, size=400)
    columns = (
        Column("a", "numeric", np.where(rng.random(400) < 0.05, np.nan, a)),
        Column("b", "numeric", b, log=LogScale(2.5)),
        Column.of_labels("town", [f"town {n}" for n in towns]),
        Column("y", "numeric", a * b + towns / 80),
        Column("day", "date", np.arange(400.0), used=False),
    )
    return cross_validation.learn(Dataset(columns, "y", by_time="day"), "auto")


def full_project():
    """Every field of every saved type differs from its default somewhere in it."""
    own = ColumnConventions(".", "mdy", ("cove",), {"N": "north"}, "km")
    conventions = Conventions(",", "dmy", False, ("-999",), {"bay": own})
    data = replace(mixed_table(), recipe=Recipe("moons", 40, 0.25, 3, 0.1), conventions=conventions)
    settings = Settings(3, "minkowski", 3.5, "gaussian", 0.7, "mad", {"mass": 0.1}, 1, True, True)
    settings = replace(settings, copies_together=False)
    settings = learn("edit", data, learn("neural", data, settings))
    settings = replace(settings, score="f1", positive="sprat", threshold=0.3, recall=0.8, interval=0.8)
    return Project(
        replace(data, group="name", by_time="caught"),
        settings,
        Axes("mass", "caught", True, True),
        {"sprat": ClassStyle("#123456", "star")},
        Layers(**{field.name: not field.default for field in fields(Layers)}),
        View((0.1, 0.2), (-1e-9, 1 / 3), 2.5),
        (0.1, -0.0),
        True,
        FigureOptions(4, 3, "in", 200, 9.5, "Bay <b>", False, "right", True, True),
        queries=mixed_table(3).with_cells("tagged", np.array([0]), np.array([2.5])),
        compared=(Settings(k=None, metric="minkowski", p=np.inf), auto_settings()),
        panel=1,
        case={"bay": "north"},
        former_styles={"bay": {"north": ClassStyle("#654321", "plus")}},
        former_kinds={"kind": ColumnKind("ordinal", ("sprat", "=eel"), False)},
    )


def spelled_out(value):
    """Compares by value, bit for bit."""
    if is_dataclass(value):
        return type(value), {field.name: spelled_out(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    if isinstance(value, Mapping):
        return [(key, spelled_out(each)) for key, each in value.items()]
    if isinstance(value, tuple):
        return tuple(map(spelled_out, value))
    return float(value).hex() if isinstance(value, float) else value


def instances(value):
    if is_dataclass(value):
        yield value
        value = tuple(getattr(value, field.name) for field in fields(value))
    for each in value.values() if isinstance(value, Mapping) else value if isinstance(value, tuple) else ():
        yield from instances(each)


@pytest.fixture(scope="module")
def project():
    return full_project()


@pytest.fixture
def saved(project, tmp_path):
    write_project(project, tmp_path / "a.knn")
    return tmp_path / "a.knn"


def reopened(project, folder):
    write_project(project, folder / "b.knn")
    return read(folder / "b.knn").project


def rewrite(path, change=lambda contents: None, members=None):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    contents = json.loads(parts["project.json"])
    change(contents)
    parts |= {"project.json": json.dumps(contents)} | (members or {})
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            if content is not None:
                archive.writestr(name, content)


def as_npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def held_types(kind):
    """This annotation's own types, and all that their fields can hold."""
    found, waiting = set(), [kind]
    while waiting:
        kind = waiting.pop()
        if parts := () if kind in ARRAY_TYPES else get_args(kind):
            waiting += parts
        elif kind not in found:
            found.add(kind)
            waiting += field_types(kind).values() if is_dataclass(kind) else ()
    return found


SAVED_TYPES = [kind for kind in held_types(Project) if is_dataclass(kind)]


def test_every_type_that_a_project_can_hold_is_saved():
    held = held_types(Project)
    assert held - {*SAVED_TYPES, *ARRAY_TYPES, str, int, float, bool, type(None), ..., Any} == set()


def test_the_round_trip_below_leaves_no_field_at_its_default(project):
    def is_set(instance, field):
        default = field.default if field.default_factory is MISSING else field.default_factory()
        return spelled_out(getattr(instance, field.name)) != spelled_out(default)

    tried = {(type(each), f.name) for each in instances(project) for f in fields(each) if is_set(each, f)}
    assert {(each, field.name) for each in SAVED_TYPES for field in fields(each)} - tried == set()


def test_everything_comes_back_bit_for_bit(project, saved):
    assert spelled_out(read(saved).project) == spelled_out(project)


@pytest.mark.parametrize("method", [None, "nca", "neural", "gain-ratio", "condense"])
def test_predictions_are_bit_identical(tmp_path, method):
    data = mixed_table()
    settings = Settings(weighting="inverse_square", metric="minkowski", p=np.inf)
    before = Project(data, learn(method, data, settings) if method else settings)
    after = reopened(before, tmp_path)
    queries = data.with_cells("size <cm>", np.arange(40), np.linspace(-1, 1, 40))
    old, new = (Model(each.data, each.settings).probabilities(queries) for each in (before, after))
    assert old.tobytes() == new.tobytes()


@pytest.mark.parametrize(
    "data",
    [mixed_table().take(slice(0, 0)), mixed_table(10_500), Dataset.from_arrays([[1.5], [2]], [True, False])],
    ids=["no rows", "many names", "boolean classes"],
)
def test_unusual_tables_come_back(tmp_path, data):
    project = Project(data, Settings(k=None, weights=[2] * len(data.attributes)))
    assert spelled_out(reopened(project, tmp_path)) == spelled_out(project)


def test_the_file_is_plain_json_and_arrays_and_the_same_each_time(project, saved, tmp_path):
    contents = json.loads(zipfile.ZipFile(saved).read("project.json"), parse_constant=pytest.fail)
    with np.load(saved, allow_pickle=False) as arrays:
        mass = arrays[contents["project"]["data"]["columns"][2]["values"]]
    assert contents["format"] == 2 and mass.tolist() == project.data["mass"].values.tolist()
    write_project(project, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()
    assert read_table(tmp_path / "again").target == "kind"


def test_a_field_that_an_older_file_lacks_takes_its_default(saved):
    rewrite(saved, lambda contents: contents["project"].pop("figure"))
    assert read(saved).project.figure == FigureOptions()


def setting(path, value):
    def change(contents):
        *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
        for step in steps:
            contents = contents[step]
        contents[last] = value

    return change


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("format", 3, "format 3, from a newer version"),
        ("format", "1", "does not state its format"),
        ("project", {}, "lacks “data”"),
        ("project.settings.radius", 3, "“radius”, which only a newer version"),
        ("project.settings.k", "five", "project.settings.k holds the wrong kind"),
        ("project.settings.k", 0, "k must be"),
        ("project.settings.learned_space.layers.0.activation", "eval", "layers of the learned space"),
        ("project.settings.learned_space.layers", [], "layers of the learned space"),
        ("project.data.target", "absent", "no column “absent”"),
        ("project.data.columns.1.values", "../../secret", "is missing"),
        ("project.data.columns.4.levels", ["few"], "“fins” do not suit"),
        ("project.data.columns.4.levels", None, "“fins” do not suit"),
        ("project.styles.sprat.color", 'red"><script>', "no valid color"),
        ("project.view.x", [1, 1], "not a rectangle"),
        ("project.panel", 3, "panel"),
        ("project.probe", ["nan", 0], "finite"),
        ("project.probe", [1, 2, 3], "wrong kind"),
    ],
)
def test_wrong_contents_are_refused_with_the_cause(saved, path, value, cause):
    rewrite(saved, setting(path, value))
    with pytest.raises(InputError, match=f"Cannot read “a.knn”.*{cause}"):
        read(saved)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("arrays/1.npy", as_npy(np.array([{}], object)), "not an array of plain numbers"),
        ("arrays/1.npy", pickle.dumps([1.0]), "damaged"),
        ("arrays/1.npy", as_npy(np.zeros(39)), "wrong length"),
        ("arrays/1.npy", as_npy(np.zeros(40)).replace(b"(40,), }       ", b"(400000000,), }"), "not as long"),
        ("arrays/1.npy", None, "is missing"),
        ("project.json", "[" * 100_000, "damaged"),
        ("project.json", None, "not a project"),
    ],
    ids=["objects", "pickle", "short", "false header", "absent", "deep", "other zip"],
)
def test_wrong_members_are_refused_with_the_cause(saved, name, content, cause):
    rewrite(saved, members={name: content})
    with pytest.raises(InputError, match=cause):
        read(saved)


def test_a_project_past_the_limit_is_neither_unpacked_nor_written(project, saved, monkeypatch):
    whole = saved.read_bytes()
    monkeypatch.setattr(limits, "FILE_BYTES", replace(limits.FILE_BYTES, most=len(whole) + 1))
    with pytest.raises(InputError, match="Unpacked, the project is past the limit of 2 GiB"):
        read(saved)
    with pytest.raises(InputError, match="past the limit"):
        write_project(replace(project, pinned=False), saved)
    assert saved.read_bytes() == whole


def test_mangled_bytes_give_the_same_project_or_one_line(project, saved):
    whole, rng = saved.read_bytes(), np.random.default_rng(0)
    for trial in range(300):
        mangled = bytearray(whole[: rng.integers(len(whole))] if trial % 10 == 0 else whole)
        mangled[rng.integers(len(mangled))] ^= 1 << rng.integers(8)
        saved.write_bytes(mangled)
        try:
            assert spelled_out(read(saved).project) == spelled_out(project)
        except InputError as error:
            assert "\n" not in str(error)


def test_any_value_in_any_place_gives_a_picture_or_a_refusal(saved):
    def paths(value, path):
        inner = (
            value.items()
            if isinstance(value, dict)
            else enumerate(value[:2])
            if isinstance(value, list)
            else ()
        )
        return [path, *(each for key, part in inner for each in paths(part, f"{path}.{key}"))]

    whole, rng = saved.read_bytes(), np.random.default_rng(0)
    places = paths(json.loads(zipfile.ZipFile(saved).read("project.json"))["project"], "project")
    values, refused = [None, -1, 10**400, 0.5, "", "inf", "arrays/0.npy", [], {}, True], 0
    for path in rng.choice(places, 200).tolist():
        saved.write_bytes(whole)
        rewrite(saved, setting(path, values[rng.integers(len(values))]))
        try:
            Scene.of(read(saved).project)
        except InputError:
            refused += 1
    assert 100 < refused < 200


def test_a_project_that_could_not_be_read_is_not_written(project, saved):
    with pytest.raises(InputError, match="Nothing was saved"):
        write_project(replace(project, probe=(np.nan, 0)), saved)
    assert read(saved).project.probe == project.probe


def test_a_save_that_stops_leaves_the_old_file_and_no_other(project, saved):
    def stop(fraction):
        if fraction > 0.5:
            raise Canceled

    whole = saved.read_bytes()
    with pytest.raises(Canceled):
        write_project(replace(project, pinned=False), saved, stop)
    assert saved.read_bytes() == whole and [*saved.parent.iterdir()] == [saved]
