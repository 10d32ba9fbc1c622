"""Flat float32 vectors whose parts have names."""

from typing import NamedTuple

import numpy as np

from themind.core.jit import kernel
from themind.core.records import Array
from themind.core.scales import Scale


class Feature(NamedTuple):
    name: str
    size: int
    scale: Scale
    meaning: str


class Layout:
    def __init__(self, *features: Feature) -> None:
        self.features = features
        self.dtype = np.dtype([(f.name, "f4", (f.size,) if f.size > 1 else ()) for f in features])
        sizes = [feature.size for feature in features]
        self.size = sum(sizes)
        self.low = np.repeat([f.scale.low for f in features], sizes).astype(np.float32)
        self.high = np.repeat([f.scale.high for f in features], sizes).astype(np.float32)
        self.start = {f.name: sum(sizes[:place]) for place, f in enumerate(features)}

    def named(self, vectors: Array) -> Array:
        """See (..., size) floats as (...) records, without a copy."""
        return vectors.view(self.dtype)[..., 0]


@kernel
def within(vector: Array, low: Array, high: Array) -> bool:
    inside = True
    for at in range(len(vector)):
        inside &= low[at] <= vector[at] <= high[at]
    return inside
