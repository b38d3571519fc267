"""Resizes a Scene's marks, or hides its answer."""

from dataclasses import replace
from functools import lru_cache

from knn_desktop.figures.drawing import Labels, Line, Marks, Symbol, Tags
from knn_desktop.figures.layers import LAYERS
from knn_desktop.figures.layers.queries import RIM
from knn_desktop.figures.scene import Scene

Part = Marks | Line | Tags | Labels
SMALLEST_LABELS = 0.85


def without_answer(scene: Scene) -> Scene:
    # The legend of a figure must not list the lines and marks that are gone.
    gone = [layer.key for layer in LAYERS.values()]
    keys = tuple(key for key in scene.legend if key not in gone and key[1] != RIM)
    over = tuple(filter(_is_sight, scene.over))
    return replace(scene, map=None, vote=None, under=scene.grid.lines, over=over, legend=keys)


def _is_sight(part: Part) -> bool:
    return isinstance(part, Marks) and any(symbol.shape == "sight" for symbol in part.symbols)


def enlarged(scene: Scene, factor: float) -> Scene:
    drawings = scene.under, scene.rows, scene.over
    under, rows, over = (tuple(resized(part, factor) for part in drawing) for drawing in drawings)
    return replace(scene, under=under, rows=rows, over=over)


def resized(part: Part, factor: float) -> Part:
    """Returns a copy with its symbols, type or width multiplied. Thin lines stay thin."""
    if isinstance(part, Marks):
        return replace(part, symbols=_resized_symbols(part.symbols, factor))
    if isinstance(part, Labels):
        return replace(part, scale=part.scale * max(factor, SMALLEST_LABELS))
    if isinstance(part, Line) and part.width > 1:
        return replace(part, width=max(part.width * factor, 1))
    return replace(part)


@lru_cache(maxsize=64)
def _resized_symbols(symbols: tuple[Symbol, ...], factor: float) -> tuple[Symbol, ...]:
    return tuple(replace(symbol, scale=symbol.scale * factor) for symbol in symbols)
