"""Enlarges a Scene's marks for a projector, or hides its answer."""

from dataclasses import dataclass, replace
from functools import lru_cache

from knn_desktop.figures.drawing import Drawing, Labels, Line, Marks
from knn_desktop.figures.layers import LAYERS
from knn_desktop.figures.layers.queries import RIM
from knn_desktop.figures.scene import Scene


@dataclass(frozen=True)
class PresentationStyle:
    magnification: float = 1.0
    hides_answer: bool = False

    def applied_to(self, scene: Scene | None) -> Scene | None:
        if scene is not None and self.hides_answer:
            # The legend of a figure must not list the lines and marks that are gone.
            gone = [layer.key for layer in LAYERS.values()]
            keys = tuple(key for key in scene.legend if key not in gone and key[1] != RIM)
            scene = replace(
                scene,
                map=None,
                vote=None,
                under=scene.grid.lines,
                over=tuple(filter(_is_sight, scene.over)),
                legend=keys,
            )
        if scene is None or self.magnification == 1:
            return scene
        under, rows, over = (
            _enlarged(part, self.magnification) for part in (scene.under, scene.rows, scene.over)
        )
        return replace(scene, under=under, rows=rows, over=over)


def _is_sight(part: object) -> bool:
    return isinstance(part, Marks) and any(symbol.shape == "sight" for symbol in part.symbols)


# The rows must stay the same objects while the probe moves, or a large table would be stamped again.
@lru_cache(maxsize=16)
def _enlarged(drawing: Drawing, factor: float) -> Drawing:
    parts = []
    for part in drawing:
        if isinstance(part, Marks):
            part = replace(part, symbols=tuple(replace(s, scale=s.scale * factor) for s in part.symbols))
        elif isinstance(part, Labels):
            part = replace(part, scale=part.scale * factor)
        elif isinstance(part, Line) and min(part.width, factor) > 1:
            part = replace(part, width=part.width * factor)
        parts.append(part)
    return tuple(parts)
