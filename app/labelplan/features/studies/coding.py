"""Which documents a study uses, and their classes. The check at submission and the worker both read this."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy.orm import Session

from labelplan.errors import InvalidInput
from labelplan.features.corpora.fields import field_name, fold, holds_any, split_values
from labelplan.features.corpora.parts import NO_TEXT
from labelplan.features.corpora.populations import resolve
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.studies.schemas import StudyRequest
from labelplan.kit.hashing import hashed_order
from labelplan.loadfiles import headers
from labelplan.loadfiles.rows import Mask
from labelplan.tables.corpora import Corpus

_VALUES_SHOWN, _VALUE_CHARACTERS = 20, 100


@dataclass(frozen=True)
class Coding:
    population: Rows
    coded: int
    """The population's documents that have a class and a text."""
    rows: Rows
    """Those studied, in an order that only their IDs and the seed decide."""
    truth: Mask
    negative_values: list[str]


def read_coding(db: Session, snapshot: Snapshot, request: StudyRequest) -> Coding:
    population = resolve(db, snapshot, request.population)
    fields = db.get_one(Corpus, snapshot.corpus_id).fields
    cells = snapshot.field(field_name(fields, request.label_field, "label_field"))
    positive, negative = _classes(cells, request)
    coded = population[((positive | negative) & (snapshot.text_hashes != NO_TEXT))[population]]
    rows = coded[hashed_order(snapshot.ids_at(coded), f"study:{request.seed}")[: request.max_documents]]
    truth = positive[rows]
    positives, negatives = int(truth.sum()), int((~truth).sum())
    if min(positives, negatives) < 2:
        fix = "Check `positive_values` and the population"
        if len(coded) > len(rows):
            fix = "Raise `max_documents`"
        elif not negatives and request.negative_values is None:
            fix = 'If a blank means negative, add `"negative_values": [""]`'
        raise InvalidInput(
            "label_field: a study needs two documents with text in each class, one to train on and one to "
            f"test. It has {positives:,} positive and {negatives:,} negative. {fix}."
        )
    return Coding(population, len(coded), rows, truth, _commonest(cells.take(rows[~truth])))


def _classes(cells: pa.Array, request: StudyRequest) -> tuple[Mask, Mask]:
    """A cell that lists a positive value is positive, whatever else it lists."""
    positive = holds_any(cells, request.positive_values, "positive_values")
    if request.negative_values is None:
        negative = np.zeros(len(cells), bool)
        negative[split_values(cells)[1]] = True
        return positive, negative
    both = set(fold(pa.array(request.positive_values)).to_pylist())
    both &= set(fold(pa.array(request.negative_values)).to_pylist())
    if both:
        listed = headers.listing([value[:60] for value in sorted(both)[:5]])
        raise InvalidInput(f"negative_values: `positive_values` has {listed} too. Keep it in one list.")
    return positive, holds_any(cells, request.negative_values, "negative_values")


def _commonest(cells: pa.Array) -> list[str]:
    counted = pc.value_counts(pc.utf8_trim_whitespace(cells.fill_null(""))).to_pylist()
    counted.sort(key=lambda each: (-each["counts"], each["values"]))
    return [each["values"][:_VALUE_CHARACTERS] for each in counted[:_VALUES_SHOWN]]
