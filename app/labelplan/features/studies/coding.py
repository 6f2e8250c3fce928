"""Which documents a study uses, and their classes. The check at submission and the worker both read this."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy.orm import Session

from labelplan.errors import InvalidInput
from labelplan.features.corpora.fields import check_values, field_name, fold, holds_any, split_values
from labelplan.features.corpora.parts import NO_TEXT
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.populations.rows import resolve
from labelplan.features.studies.schemas import StudyLeftOut, StudyRequest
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
    left_out: StudyLeftOut

    def caveat(self) -> str:
        """The sentences that tell a statement's reader which documents it does not speak for."""
        reasons = {
            "with a blank label": self.left_out.blank_label,
            "with a label in neither class": self.left_out.other_label,
            "without text": self.left_out.without_text,
        }
        listed = " and ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
        if not listed:
            return ""
        advice = (
            " If a blank means not relevant, turn on `blank_is_negative`."
            if self.left_out.blank_label
            else ""
        )
        return f" Of {len(self.population):,} documents, the study leaves out {listed}.{advice}"


def read_coding(db: Session, snapshot: Snapshot, request: StudyRequest) -> Coding:
    population = resolve(db, snapshot, request.population)
    fields = db.get_one(Corpus, snapshot.corpus_id).fields
    cells = snapshot.field(field_name(fields, request.label_field, "label_field"))
    is_blank = np.ones(len(cells), bool)
    is_blank[split_values(cells)[1]] = False
    positive, negative = _classes(cells, is_blank, request)
    has_class = (positive | negative | (is_blank & request.blank_is_negative))[population]
    coded = population[has_class & (snapshot.text_hashes != NO_TEXT)[population]]
    left_out = StudyLeftOut(
        blank_label=int((~has_class & is_blank[population]).sum()),
        other_label=int((~has_class & ~is_blank[population]).sum()),
        without_text=int(has_class.sum()) - len(coded),
    )
    rows = coded[hashed_order(snapshot.ids_at(coded), f"study:{request.seed}")[: request.max_documents]]
    truth = positive[rows]
    positives, negatives = int(truth.sum()), int((~truth).sum())
    if min(positives, negatives) < 2:
        fix = "Check `positive_values` and the population"
        if len(coded) > len(rows):
            fix = "Raise `max_documents`"
        elif not negatives and left_out.blank_label:
            fix = "If a blank means not relevant, turn on `blank_is_negative`"
        raise InvalidInput(
            "label_field: a study needs two documents with text in each class, one to train on and one to "
            f"test. It has {positives:,} positive and {negatives:,} negative. {fix}."
        )
    return Coding(population, len(coded), rows, truth, _commonest(cells.take(rows[~truth])), left_out)


def _classes(cells: pa.Array, is_blank: Mask, request: StudyRequest) -> tuple[Mask, Mask]:
    """A cell that lists a positive value is positive, whatever else it lists."""
    check_values(cells, request.positive_values, "positive_values")
    positive = holds_any(cells, request.positive_values)
    if request.negative_values is None:
        return positive, ~is_blank
    both = set(fold(pa.array(request.positive_values)).to_pylist())
    both &= set(fold(pa.array(request.negative_values)).to_pylist())
    if both:
        listed = headers.listing([value[:60] for value in sorted(both)[:5]])
        raise InvalidInput(f"negative_values: `positive_values` has {listed} too. Keep it in one list.")
    check_values(cells, request.negative_values, "negative_values")
    return positive, holds_any(cells, request.negative_values)


def _commonest(cells: pa.Array) -> list[str]:
    counted = pc.value_counts(pc.utf8_trim_whitespace(cells.fill_null(""))).to_pylist()
    counted.sort(key=lambda each: (-each["counts"], each["values"]))
    return [each["values"][:_VALUE_CHARACTERS] for each in counted[:_VALUES_SHOWN]]
