"""A sample among some of its documents, such as a review's scope.

Within each stratum, the sampled ones among them are a simple random sample of them.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from labelplan.core.blobs import Blobs
from labelplan.features.labels.codes import is_among
from labelplan.features.samples.frames import frame_of
from labelplan.tables.base import Json
from labelplan.tables.samples import Sample


@dataclass(frozen=True)
class SamplePart:
    strata: list[Json]
    """They are as in a `Sample`, but the `size` of one may be 0."""
    ids: list[str]
    places: NDArray[np.int64]
    """Each of `ids` has its place in `strata`."""

    @property
    def population(self) -> int:
        return sum(each["population"] for each in self.strata)

    @property
    def weights(self) -> NDArray[np.float64]:
        return np.array([each["weight"] for each in self.strata], float)[self.places]


def whole(sample: Sample) -> SamplePart:
    return SamplePart(sample.strata, sample.ids, np.array(sample.stratum_of, np.int64))


def part_among(blobs: Blobs, sample: Sample, ids: pa.Array) -> SamplePart:
    """Strata that have none of `ids` are dropped."""
    frame = frame_of(blobs, sample)
    in_frame = is_among(pa.array(frame.ids, pa.string()), ids)
    populations = np.bincount(frame.places[in_frame], minlength=len(sample.strata))
    drawn = pa.array(sample.ids, pa.string())
    is_kept = is_among(drawn, ids)
    places = np.array(sample.stratum_of, np.int64)[is_kept]
    sizes = np.bincount(places, minlength=len(sample.strata))
    strata = [
        each | {"population": population, "size": size, "weight": population / max(size, 1)}
        for each, population, size in zip(sample.strata, populations.tolist(), sizes.tolist(), strict=True)
        if population
    ]
    return SamplePart(strata, drawn.filter(is_kept).to_pylist(), (np.cumsum(populations > 0) - 1)[places])
