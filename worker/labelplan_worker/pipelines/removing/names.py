"""Erases the names and terms of strata that only removed documents gave. It may be run again."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.features.corpora.removed import removed_ids
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.samples.frames import frame_of
from labelplan.features.samples.strata import BLANK, OTHER, UNDATED
from labelplan.features.validations.files import FrozenSets
from labelplan.tables.idempotency import StoredResponse
from labelplan.tables.samples import Sample
from labelplan.tables.validations import Validation
from labelplan_worker.runtime.attempt import Attempt

Renames = dict[str, str]
_NOT_VALUES = (BLANK, OTHER, UNDATED)


@dataclass(frozen=True)
class Leftovers:
    strata: dict[int, Renames]
    """By the seed, which a sample shares with its extensions."""
    groups: dict[str, Renames]
    """By the validation's ID."""
    terms: Set[str]


def find_leftovers(job: Attempt, snapshot: Snapshot) -> Leftovers:
    with job.read() as db:
        samples = db.scalars(
            select(Sample).where(Sample.corpus_id == job.corpus_id).order_by(Sample.id)
        ).all()
        validations = db.scalars(select(Validation).where(Validation.corpus_id == job.corpus_id)).all()
    terms = {term for sample in samples for each in sample.strata for term in each.get("terms") or []}
    by_field = {each.seed: each for each in samples if "field" in (each.provenance["stratify_by"] or {})}
    return Leftovers(
        {seed: _emptied_strata(job, sample) for seed, sample in by_field.items()},
        {each.id: _emptied_groups(job, each) for each in validations if each.protocol.stratify_by},
        _in_no_text(job, snapshot, terms),
    )


def _removed_since(job: Attempt, version: int) -> set[str]:
    with job.read() as db:
        return removed_ids(db, job.corpus_id, version)


def _emptied_strata(job: Attempt, sample: Sample) -> Renames:
    frame = frame_of(job.runtime.blobs, sample)
    removed = _removed_since(job, 0)
    stays = np.array([each not in removed for each in frame.ids], bool)
    left = np.bincount(frame.places[stays], minlength=len(sample.strata))
    return _renames({each["name"]: count > 0 for each, count in zip(sample.strata, left, strict=True)})


def _emptied_groups(job: Attempt, validation: Validation) -> Renames:
    frozen = FrozenSets(job.runtime.blobs, validation)
    removed = _removed_since(job, validation.corpus_version)
    is_held: dict[str, bool] = {}
    for stratum in validation.protocol.strata:
        group = str(stratum.group)
        is_held[group] = is_held.get(group, False) or not removed.issuperset(frozen.stratum(stratum.name))
    return _renames(is_held)


def _renames(is_held: dict[str, bool]) -> Renames:
    numbered = enumerate(is_held.items(), 1)
    return {
        name: f"(removed {number})"
        for number, (name, held) in numbered
        if not held and name not in _NOT_VALUES
    }


def _in_no_text(job: Attempt, snapshot: Snapshot, terms: set[str]) -> set[str]:
    progress = job.stage("erasing")
    done = 0
    batches = snapshot.text_batches()
    while terms and (batch := next(batches, None)):
        joined = "\n".join(batch).lower()
        terms = {term for term in terms if term not in joined}
        done += len(batch)
        progress(done, len(snapshot))
    return terms


def erase_leftovers(db: Session, corpus_id: str, leftovers: Leftovers) -> None:
    for sample in db.scalars(select(Sample).where(Sample.corpus_id == corpus_id)).all():
        _erase_from_sample(sample, leftovers.strata.get(sample.seed, {}), leftovers.terms)
    for validation_id, renames in leftovers.groups.items():
        validation = db.get_one(Validation, validation_id)
        for column in ("terms", "provenance", "verdict"):
            setattr(validation, column, _with_groups(getattr(validation, column), renames))
    # A receipt for a validation's labels repeats its groups. Sending the same labels again does no harm.
    names = [orjson.dumps(name) for renames in leftovers.groups.values() for name in renames]
    receipts = select(StoredResponse).where(
        StoredResponse.corpus_id == corpus_id, StoredResponse.status == 200
    )
    for receipt in db.scalars(receipts).all() if names else []:
        if any(name in receipt.body for name in names):
            db.delete(receipt)


def _erase_from_sample(sample: Sample, renames: Renames, terms: Set[str]) -> None:
    strata = [each | {"name": renames.get(each["name"], each["name"])} for each in sample.strata]
    for stratum in strata:
        if shown := stratum.get("terms"):
            stratum["terms"] = [term for term in shown if term not in terms]
    sample.strata = strata
    if allocation := sample.provenance["allocation"]:
        guesses = {renames.get(name, name): rate for name, rate in allocation["prevalence"].items()}
        sample.provenance = sample.provenance | {"allocation": allocation | {"prevalence": guesses}}


def _with_groups(value: Any, renames: Renames) -> Any:
    match value:
        case list():
            return [_with_groups(each, renames) for each in value]
        case {"group": str(name)} if name in renames:
            return value | {"group": renames[name]}
        case dict():
            return {key: _with_groups(each, renames) for key, each in value.items()}
    return value
