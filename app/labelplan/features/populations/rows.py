"""Turns a population into rows. Once it is pinned, the result for one version never changes."""

import numpy as np
from sqlalchemy.orm import Session

from labelplan.errors import InvalidInput
from labelplan.features.corpora.dates import in_range
from labelplan.features.corpora.fields import check_values, field_name, holds_any, holds_only
from labelplan.features.corpora.lookup import review_in
from labelplan.features.corpora.removed import rows_unless_removed
from labelplan.features.corpora.schemas import DateRange, Population
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.labels.codes import WORDS, Code
from labelplan.features.labels.ledger import current_labels, position_at
from labelplan.loadfiles.rows import Mask
from labelplan.tables.corpora import Corpus
from labelplan.tables.imports import Import
from labelplan.tables.samples import Sample
from labelplan.tables.selections import Selection


def pinned(db: Session, corpus_id: str, population: Population) -> Population:
    """Fixes `coded` at the present labels, so that a job takes the documents that its request meant."""
    if not population.coded:
        return population
    present = {
        each: review_in(db, corpus_id, each, "population.coded").ledger_position for each in population.coded
    }
    return population.model_copy(update={"ledger_positions": present | population.ledger_positions})


def resolve(db: Session, snapshot: Snapshot, population: Population, *, stored: bool = False) -> Rows:
    """Returns the population's rows, ascending.

    A `stored` one was checked when it was given. Its IDs and values may have left the corpus since.
    """
    keep = _by_id(db, snapshot, population, stored) & _by_field(db, snapshot, population, stored)
    if population.imports is not None:
        keep &= _added_by(db, snapshot, population.imports)
    for review_id, words in population.coded.items():
        review = review_in(db, snapshot.corpus_id, review_id, "population.coded")
        position = position_at(db, review, population.ledger_positions.get(review_id))
        codes = current_labels(db, review, position).codes_of(snapshot.ids)
        keep &= np.isin(codes, [WORDS.get(word, Code.UNCODED) for word in words])
    return np.flatnonzero(keep)


def _by_id(db: Session, snapshot: Snapshot, population: Population, stored: bool) -> Mask:
    def rows(ids: list[str], part: str, may_be_gone: bool) -> Rows:
        found = (
            snapshot.find(ids)
            if may_be_gone
            else rows_unless_removed(db, snapshot, ids, f"population.{part}")
        )
        return found[found >= 0]

    keep = np.full(len(snapshot), population.ids is None)
    keep[rows(population.ids or [], "ids", stored)] = True
    keep[rows(population.exclude_ids, "exclude_ids", stored)] = False
    for table, part in ((Selection, "exclude_selections"), (Sample, "exclude_samples")):
        for record_id in getattr(population, part):
            record = db.get(table, record_id)
            if not isinstance(record, Selection | Sample) or record.corpus_id != snapshot.corpus_id:
                raise InvalidInput(f"population.{part}: this corpus has no {record_id[:60]!r}.")
            keep[rows(record.ids, part, True)] = False
    return keep


def _by_field(db: Session, snapshot: Snapshot, population: Population, stored: bool) -> Mask:
    fields = db.get_one(Corpus, snapshot.corpus_id).fields
    keep = np.ones(len(snapshot), bool)
    for part in ("where", "exclude_where"):
        for asked, values in getattr(population, part).items():
            name = field_name(fields, asked, f"population.{part}")
            cells = snapshot.field(name)
            if not stored:
                check_values(cells, values, f"population.{part}.{name}")
            keep &= holds_any(cells, values) if part == "where" else ~holds_only(cells, values)
    for asked, dates in population.dates.items():
        name = field_name(fields, asked, "population.dates")
        try:
            keep &= in_range(snapshot, name, dates, f"population.dates.{name}")
        except InvalidInput:
            if not stored:
                raise
            keep &= _may_be_in_range(snapshot, name, dates)
    return keep


def _may_be_in_range(snapshot: Snapshot, field: str, dates: DateRange) -> Mask:
    """A later volume's ambiguous or impossible dates stay in, so that no claim is narrowed by them."""

    def by_each_order(undated: str) -> list[Mask]:
        orders = [dates.order] if dates.order else ["month_first", "day_first"]
        readings = (dates.model_copy(update={"order": order, "undated": undated}) for order in orders)
        return [in_range(snapshot, field, each, "population.dates") for each in readings]

    inside: Mask = np.any(by_each_order("exclude"), axis=0)
    if dates.undated == "exclude":
        return inside
    inside |= np.all(by_each_order("include"), axis=0)
    return inside if dates.undated else inside & ~holds_any(snapshot.field(field), [""])


def _added_by(db: Session, snapshot: Snapshot, import_ids: list[str]) -> Mask:
    versions = []
    for import_id in import_ids:
        record = db.get(Import, import_id)
        if record is None or record.corpus_id != snapshot.corpus_id:
            raise InvalidInput(f"population.imports: this corpus has no import {import_id[:60]!r}.")
        # Any other import shares its version with the one before.
        if record.report["counts"]["added"] and not record.report.get("dry_run"):
            versions.append(record.corpus_version)
    return np.isin(snapshot.first_versions(), versions)
