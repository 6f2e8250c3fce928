"""What a reader of the claim should know beside it."""

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.certification.proof.schemas import Claim, Disclosures, OtherTest
from labelplan.certification.restores import restore_cautions
from labelplan.certification.wording import documents
from labelplan.features.corpora.origins import draws_elsewhere, restores_of
from labelplan.features.corpora.parts import NO_TEXT
from labelplan.features.corpora.removed import removals_of
from labelplan.features.proofs.record import ProofRecord
from labelplan.tables.proofs import FIRST_ROUND_EVENT, Proof
from labelplan.tables.reviews import Review
from labelplan.tables.validations import DRAW_EVENT, Validation

_MANY_COPIES = 0.1


def disclose(db: Session, record: ProofRecord) -> Disclosures:
    proof, snapshot = record.proof, record.snapshot
    draws = (FIRST_ROUND_EVENT, DRAW_EVENT)
    texts = snapshot.text_hashes[record.position.produced & record.position.in_scope]
    texts = texts[texts != NO_TEXT]
    since = record.rounds[0].round.corpus_version if record.rounds else snapshot.version
    return Disclosures(
        other_tests=sorted(_other_tests(db, proof), key=lambda each: each.created_at),
        on_other_corpora=draws_elsewhere(db, proof, proof.population_hash, draws)
        if proof.population_hash
        else 0,
        restores=restores_of(db, proof.corpus_id),
        produced_copies=len(texts) - len(np.unique(texts)),
        replaced_documents=sum(part.replaced_count for part in snapshot.parts if part.version > since),
        removals=removals_of(db, proof.corpus_id),
    )


def _other_tests(db: Session, proof: Proof) -> list[OtherTest]:
    proofs = select(Proof).where(
        Proof.corpus_id == proof.corpus_id, Proof.id != proof.id, Proof.population_hash.is_not(None)
    )
    validations = select(Validation).where(Validation.corpus_id == proof.corpus_id)
    tests: list[tuple[Proof | Validation, float]] = [
        *((each, each.terms[-1]["target_recall"]) for each in db.scalars(proofs)),
        *((each, each.terms["target_recall"]) for each in db.scalars(validations)),
    ]
    return [
        OtherTest(
            kind="proof" if isinstance(test, Proof) else "validation",
            id=test.id,
            review_id=test.review_id,
            review_name=db.get_one(Review, test.review_id).name,
            target_recall=target,
            created_at=test.created_at,
        )
        for test, target in tests
    ]


def cautions(record: ProofRecord, claim: Claim, disclosed: Disclosures) -> list[str]:
    changed = sum(len(set(readings)) > 1 for each in record.rounds for readings in each.readings)
    notes = {
        "Final labels have since found more errors than the rounds allowed for. Unless the draws were rare "
        "ones, the rounds' readers overlooked errors: have those documents read again.": (
            record.evidence.is_contradicted
        ),
        f"The final label is neutral on {documents(claim.neutral)}. Each counts as a possible miss.": (
            claim.neutral
        ),
        f"The final label has changed on {documents(changed)} that a round drew.": changed,
        f"{disclosed.produced_copies:,} of the produced documents are exact copies of others. "
        "Recall counts each copy.": disclosed.produced_copies > _MANY_COPIES * claim.produced,
        f"Imports have replaced {documents(disclosed.replaced_documents)} since the first round. "
        "One with a new text counts as a new document.": disclosed.replaced_documents,
    }
    return [*restore_cautions(disclosed.restores), *(note for note, applies in notes.items() if applies)]
