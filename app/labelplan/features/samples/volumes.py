"""Documents that have joined a sample's population since its draw. An extension gives them new strata."""

import numpy as np
import pyarrow as pa
from sqlalchemy.orm import Session

from labelplan.core.blobs import Blobs
from labelplan.features.corpora.schemas import Population
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.labels.codes import is_among
from labelplan.features.populations.rows import resolve
from labelplan.features.samples import strata
from labelplan.features.samples.frames import frame_of
from labelplan.features.samples.schemas import MAX_STRATA, ByField, SampleRequest
from labelplan.tables.samples import Sample


def newcomers(
    db: Session, blobs: Blobs, snapshot: Snapshot, sample: Sample, request: SampleRequest
) -> tuple[Rows, strata.Partition]:
    """A field splits them as it split the others. Clusters and score bands were of their time, and do not."""
    rows = np.empty(0, np.int64)
    if request.new_volumes:
        # `request.population` holds the sample's conditions, pinned at this request's labels.
        rows = resolve(db, snapshot, request.population, stored=True)
        rows = rows[~is_among(snapshot.ids.take(rows), pa.array(frame_of(blobs, sample).ids, pa.string()))]
    split = strata.unstratified(len(rows))
    if len(rows) and "field" in (wanted := sample.provenance["stratify_by"] or {}):
        room = MAX_STRATA - len(sample.strata) - 1
        if room > 0:
            top = min(wanted.get("top", room), room)
            split = strata.by_field(snapshot, rows, ByField(**wanted | {"top": top}))
    stage = len(sample.stages) + 1
    named = [each | {"name": f"{each['name']} (stage {stage})"} for each in split.strata]
    return rows, strata.Partition(named, split.places)


def conditions_of(sample: Sample) -> Population:
    """`coded` is to follow the present labels."""
    return Population.model_validate(sample.provenance["population"] | {"ledger_positions": {}})
