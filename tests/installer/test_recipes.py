import configparser
import plistlib
import re
from xml.etree import ElementTree

import pytest

from installer import contents, macos, notices
from installer.layout import RECIPES, ROOT
from knn_desktop.files.projects import LESSON_SUFFIX


def test_modules_that_are_imported_by_name_are_collected():
    modules = contents.own_modules()
    assert {"knn_desktop", "knn_desktop.commands.plot", "knn_desktop.ui.dialogs.manual"} <= set(modules)


def test_the_bundle_holds_resources_where_the_wheel_does():
    data = contents.own_data()
    assert (str(ROOT / "resources"), "knn_desktop/resources") in data
    assert (str(ROOT / "docs"), "knn_desktop/docs") in data


def test_development_tools_stay_out_but_indirect_dependencies_do_not():
    left_out = set(contents.unrelated_modules())
    assert {"pytest", "mypy", "openpyxl"} <= left_out
    assert left_out.isdisjoint({"knn_desktop", "joblib", "PIL", "shiboken6", "arff"})


@pytest.mark.parametrize("name", ["ucrtbase.dll", "icuuc.dll", "bcryptprimitives.dll", "mscms.dll"])
def test_parts_of_windows_are_never_shipped(name):
    assert not contents.is_kept(name, name)


def test_the_libraries_that_pyarrow_links_are_kept_but_not_those_for_networks():
    kept = ["libarrow.so.2700", "libarrow_python.so.2700", "libparquet.so.2700", "arrow_compute.dll"]
    unused = [
        "libarrow_flight.so.2700",
        "libarrow_s3.so.2700",
        "arrow_python_flight.dll",
        "include/arrow/api.h",
    ]
    assert [name for name in kept + unused if contents.is_kept(f"pyarrow/{name}", name)] == kept


def test_only_the_qt_plugins_in_use_are_kept():
    plugins = ["platforms/libqxcb.so", "platforms/qwindows.dll", "platforms/libqcocoa.dylib"]
    assert all(contents.is_used_by_qt(f"PySide6/plugins/{name}") for name in plugins)
    assert not contents.is_used_by_qt("PySide6/plugins/imageformats/libqpdf.so")


def test_notices_name_every_dependency_and_give_the_licenses():
    text = notices.notices(contents.dependencies().values(), [])
    for package in contents.dependencies().values():
        assert f"\n{package.name} {package.version}\n" in text
    for words in (
        "NumPy Developers",
        "GNU LESSER GENERAL PUBLIC LICENSE",
        "Apache Arrow",
        "ReadStat license",
        "ICU 73",
        "PCRE2",
        "\nquick-xml ",
    ):
        assert words in text


def test_every_license_that_a_crate_or_a_part_of_qt_names_has_its_text():
    texts = {path.stem for path in (RECIPES / "licenses").iterdir()}
    crates = notices.notices([contents.dependencies()["python-calamine"]], [])
    named = re.findall(r"; License: (.*?);", crates)
    named += re.findall(r"License: (.*)", (RECIPES / "embedded" / "Qt.txt").read_text("utf-8"))
    choices = {part.strip("()") for terms in named for part in terms.split(" AND ")}
    assert len(named) > 60 and [each for each in choices if texts.isdisjoint(each.split())] == []


def test_the_menu_entry_opens_the_type_that_projects_are_given():
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(RECIPES / "knn-desktop.desktop")
    [kind] = ElementTree.parse(RECIPES / "knn-desktop.xml").getroot()
    assert [glob.get("pattern") for glob in kind.findall("{*}glob")] == ["*.knn", f"*{LESSON_SUFFIX}"]
    assert {kind.get("type"), "text/csv"} <= set(entry["Desktop Entry"]["MimeType"].split(";"))


def test_the_mac_app_owns_projects_and_only_offers_to_open_tables():
    info = plistlib.loads(plistlib.dumps(macos.INFO))
    assert info["LSMinimumSystemVersion"] == "14.0"
    [declared] = info["UTExportedTypeDeclarations"]
    ranks = {
        kind: each["LSHandlerRank"]
        for each in info["CFBundleDocumentTypes"]
        for kind in each["LSItemContentTypes"]
    }
    assert declared["UTTypeTagSpecification"]["public.filename-extension"] == ["knn", LESSON_SUFFIX[1:]]
    assert ranks.pop(declared["UTTypeIdentifier"]) == "Owner"
    assert set(ranks.values()) == {"Alternate"}
