"""Turns a population into rows. For one version the result never changes, so API and worker agree."""

import numpy as np
from sqlalchemy.orm import Session

from labelplan.errors import InvalidInput
from labelplan.features.corpora.dates import in_range
from labelplan.features.corpora.fields import field_name, holds_any
from labelplan.features.corpora.schemas import Population
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.tables.corpora import Corpus
from labelplan.tables.samples import Sample
from labelplan.tables.selections import Selection


def resolve(db: Session, snapshot: Snapshot, population: Population) -> Rows:
    """Returns the population's rows, ascending."""
    keep = np.full(len(snapshot), population.ids is None)
    keep[snapshot.rows_of(population.ids or [], "population.ids")] = True
    keep[snapshot.rows_of(population.exclude_ids, "population.exclude_ids")] = False
    fields = db.get_one(Corpus, snapshot.corpus_id).fields
    for asked, values in population.where.items():
        name = field_name(fields, asked, "population.where")
        keep &= holds_any(snapshot.field(name), values, f"population.where.{name}")
    for asked, dates in population.dates.items():
        name = field_name(fields, asked, "population.dates")
        keep &= in_range(snapshot, name, dates, f"population.dates.{name}")
    for table, part in ((Selection, "exclude_selections"), (Sample, "exclude_samples")):
        for record_id in getattr(population, part):
            record = db.get(table, record_id)
            if not isinstance(record, Selection | Sample) or record.corpus_id != snapshot.corpus_id:
                raise InvalidInput(f"population.{part}: this corpus has no {record_id[:60]!r}.")
            # Some of its documents may have been removed since.
            rows = snapshot.find(record.ids)
            keep[rows[rows >= 0]] = False
    return np.flatnonzero(keep)
