"""The generated catch of fish that the window opens on."""

import numpy as np

from knn_desktop.engine.data.column import Column
from knn_desktop.engine.data.dataset import Dataset

SPECIES = {
    # (lightness in percent, length in cm): the mean, and the standard deviation
    "salmon": ((36, 52), (10, 9)),
    "sea bass": ((63, 57), (11, 10)),
    "eel": ((44, 80), (12, 8)),
}
EACH = 20


def fish_catch(seed: int = 11) -> Dataset:
    rng = np.random.default_rng(seed)
    fish = np.vstack([rng.normal(mean, spread, (EACH, 2)) for mean, spread in SPECIES.values()]).round(1)
    species = Column(
        "species", "nominal", np.repeat(np.arange(len(SPECIES), dtype=float), EACH), tuple(SPECIES)
    )
    lightness, length = (
        Column(name, "numeric", fish[:, i].copy()) for i, name in enumerate(["lightness", "length"])
    )
    return Dataset((lightness, length, species), species.name)
