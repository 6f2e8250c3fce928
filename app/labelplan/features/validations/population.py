"""The documents that a validation speaks for, parted into strata. A plan and a draw both take them here."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy.orm import Session

from labelplan.certification.scopes import DisclosedScope
from labelplan.certification.validation.protocol import SIDES, NamedStratum, Side
from labelplan.errors import InvalidInput
from labelplan.features.corpora.families import in_families_of
from labelplan.features.corpora.fields import field_name
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.labels.codes import Code
from labelplan.features.labels.ledger import current_labels
from labelplan.features.reviews.scopes import disclosed_scope, rows_in_scope
from labelplan.features.samples import strata
from labelplan.features.samples.schemas import ByField, ByScores, StratifyBy
from labelplan.features.validations.schemas import ValidationRequest
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review

# Each group takes labels on every side, and a row of the report.
MAX_GROUPS = 50
_CODES: dict[Side, list[Code]] = {
    "produced": [Code.POSITIVE],
    "discarded": [Code.NEGATIVE, Code.NEUTRAL, Code.UNCODED],
    "rejected": [Code.NEGATIVE],
    "unreviewed": [Code.NEUTRAL, Code.UNCODED],
}


@dataclass(frozen=True)
class Population:
    strata: list[NamedStratum]
    rows: dict[str, Rows]
    """The snapshot's rows of each stratum, by its name."""
    stratify_by: str | None
    scope: DisclosedScope | None
    family_members: int
    """So many of the produced are not coded relevant themselves."""

    @property
    def produced(self) -> Rows:
        return np.concatenate(
            [np.empty(0, np.int64), *(self.rows[e.name] for e in self.strata if e.is_produced)]
        )


def population_of(
    db: Session, review: Review, snapshot: Snapshot, position: int, request: ValidationRequest
) -> Population:
    """Part the documents by the review's coding at `position`, and by `stratify_by`."""
    rows = rows_in_scope(db, review, snapshot)
    codes = current_labels(db, review, position).codes_of(snapshot.ids)[rows]
    scope = disclosed_scope(db, review, snapshot, rows)
    is_member = np.zeros(len(rows), bool)
    if request.include_family:
        is_found = np.zeros(len(snapshot), bool)
        is_found[rows] = codes == Code.POSITIVE
        is_member = (in_families_of(snapshot, is_found) & ~is_found)[rows]
        codes[is_member] = Code.POSITIVE
    members = int(is_member.sum())
    sides = {side: np.isin(codes, _CODES[side]) for side in SIDES[request.design]}
    if request.stratify_by is None or not len(rows):
        plain: dict[str, Rows] = {side: rows[is_in] for side, is_in in sides.items()}
        return Population(
            [NamedStratum(name=side, population=len(plain[side])) for side in sides],
            plain,
            None,
            scope,
            members,
        )
    by, groups = _groups(db, review, snapshot, rows, request.stratify_by)
    named, parts = [], {}
    for side, is_in in sides.items():
        for index, group in enumerate(groups.strata):
            own = rows[is_in & (groups.places == index)]
            if len(own):
                named.append(
                    NamedStratum(name=f"{side}-{index + 1}", group=group["name"], population=len(own))
                )
                parts[named[-1].name] = own
    return Population(named, parts, by, scope, members)


def _groups(
    db: Session, review: Review, snapshot: Snapshot, rows: Rows, wanted: StratifyBy
) -> tuple[str, strata.Partition]:
    if isinstance(wanted, ByField):
        by = field_name(db.get_one(Corpus, review.corpus_id).fields, wanted.field, "stratify_by")
        groups = strata.by_field(snapshot, rows, wanted.model_copy(update={"field": by}))
    elif isinstance(wanted, ByScores):
        by = "scores"
        groups = strata.by_review_scores(db, snapshot, rows, wanted)
    else:
        raise InvalidInput("stratify_by: a validation takes a field or scores, but not clusters.")
    if len(groups.strata) > MAX_GROUPS:
        raise InvalidInput(
            f"stratify_by: that makes {len(groups.strata):,} groups; a validation takes {MAX_GROUPS}. "
            'Pool the rare values with {"field": NAME, "top": 20}, or ask for fewer bands.'
        )
    return by, groups
