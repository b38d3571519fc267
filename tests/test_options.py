from dataclasses import fields

from knn_desktop import Settings
from knn_desktop.figures.layers import LAYERS
from knn_desktop.files.options import ReadOptions
from knn_desktop.options import READING_OPTIONS, SETTING_OPTIONS
from knn_desktop.project import Layers


def test_every_setting_with_a_plain_value_has_a_row():
    assert {field.name for field in fields(Settings) if field.default is not None} <= SETTING_OPTIONS.keys()
    assert SETTING_OPTIONS.keys() <= {field.name for field in fields(Settings)}


def test_every_reading_option_that_users_choose_has_a_row():
    assert {field.name for field in fields(ReadOptions)} - {"like", "most_rows"} == READING_OPTIONS.keys()


def test_every_layer_has_a_row():
    assert list(LAYERS) == [field.name for field in fields(Layers)]
