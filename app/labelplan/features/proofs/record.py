"""A proof at one moment: its rounds, read against the review's ledger and the corpus."""

import math
from functools import cached_property

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.certification.proof import claims, policy
from labelplan.certification.proof.limits import Evidence, Floats, Mask
from labelplan.certification.proof.outlook import Outlook
from labelplan.certification.proof.position import PastRound, Position
from labelplan.certification.proof.schemas import Claim, ProofTerms
from labelplan.certification.second_look import before_sensitivity
from labelplan.core.blobs import Blobs
from labelplan.errors import NotFound
from labelplan.features.corpora.snapshot import Rows, Snapshot, open_snapshot
from labelplan.features.labels.codes import Code, Labels
from labelplan.features.labels.ledger import read_lines
from labelplan.features.labels.lines import Lines
from labelplan.features.proofs.files import exposure_now
from labelplan.features.proofs.readings import ReadRound, read_rounds
from labelplan.features.reviews.scopes import rows_in_scope
from labelplan.tables.batches import Batch
from labelplan.tables.corpora import Corpus
from labelplan.tables.proofs import Proof, Round
from labelplan.tables.reviews import Review
from labelplan.tables.selections import Selection


def find_proof(db: Session, review: Review) -> Proof | None:
    return db.scalar(select(Proof).where(Proof.review_id == review.id))


def proof_of(db: Session, review: Review) -> Proof:
    if (proof := find_proof(db, review)) is None:
        raise NotFound(f"The review has no proof. Start one with PUT {review.url}/proof.")
    return proof


class ProofRecord:
    """It reads the database only as it is made. Each array has one value a row of `snapshot`."""

    def __init__(
        self,
        db: Session,
        blobs: Blobs,
        review: Review,
        snapshot: Snapshot | None = None,
        lines: Lines | None = None,
        labels: Labels | None = None,
    ) -> None:
        """A caller that has read the snapshot, the ledger and each row's label already may pass them."""
        self.review = review
        # A round that was drawn after the review was read would lack the labels of the one before.
        so_far = Round.review_id == review.id, Round.ledger_position <= review.ledger_position
        rounds = db.scalars(select(Round).where(*so_far).order_by(Round.number)).all()
        self.proof = proof_of(db, review)
        self.terms = ProofTerms.model_validate(self.proof.terms[-1])
        if snapshot is None:
            snapshot = open_snapshot(
                db, blobs, review.corpus_id, db.get_one(Corpus, review.corpus_id).version
            )
        self.snapshot = snapshot
        self.scope = rows_in_scope(db, review, snapshot)
        self.lines = read_lines(db, review) if lines is None else lines
        self.labels = self.lines.outcome().of(snapshot.ids) if labels is None else labels
        self.rounds = read_rounds(rounds, self.lines, snapshot)
        self._served = _served_since_last_volume(db, review, snapshot)

    @property
    def open_round(self) -> ReadRound | None:
        return next((each for each in self.rounds if not each.counted), None)

    @property
    def price(self) -> float:
        """Of a final label over a first-pass one."""
        costs = self.proof.costs
        return costs["final"] / costs["first_pass"] if costs else policy.USUAL_PRICE

    @cached_property
    def evidence(self) -> Evidence:
        a = b = np.zeros(len(self.snapshot))
        if self.rounds:
            a, b = exposure_now(self.snapshot, self.rounds[-1].round, counted=self.rounds[-1].counted)
        allowance = -math.log1p(-self.terms.confidence)
        for each in self.rounds:
            allowance += each.penalty
        codes, final = self.labels.codes, self.labels.final
        return Evidence(a, b, final & (codes == Code.POSITIVE), final & (codes == Code.NEGATIVE), allowance)

    @cached_property
    def position(self) -> Position:
        codes, final = self.labels.codes, self.labels.final
        first_pass = np.where(final, Code.UNCODED, codes)
        replaced = self.lines.keep(self.lines.final & ~self.lines.was_final)
        rows = self.snapshot.find(replaced.ids.to_pylist())
        first_pass[rows[rows >= 0]] = replaced.before[rows >= 0]
        read = self._served_for("find", "read")
        checked = self._served_for("check")
        confirmed = self._served_for("check", "confirm")
        purposes = [purpose for purpose, _ in self._served if purpose in ("find", "read", "round")]
        return Position(
            evidence=self.evidence,
            in_scope=self._mask(self.scope),
            produced=codes == Code.POSITIVE,
            labeled=codes != Code.UNCODED,
            final=final,
            first_pass_hits=first_pass == Code.POSITIVE,
            first_pass=first_pass != Code.UNCODED,
            read=read[codes[read] != Code.UNCODED],
            checked=checked[final[checked] & (first_pass[checked] != Code.POSITIVE)],
            confirmed=confirmed[final[confirmed] & (first_pass[confirmed] == Code.POSITIVE)],
            rounds=[
                PastRound.of(each.round.produced, each.round.protocol.strata, each.errors)
                for each in self.rounds
                if each.counted
            ],
            read_since_round=purposes[-1:] != ["round"],
            target_recall=before_sensitivity(self.terms.target_recall, self.terms.sensitivity),
            target_precision=self.terms.target_precision,
        )

    @cached_property
    def outlook(self) -> Outlook:
        return Outlook(self.position)

    @cached_property
    def chances(self) -> Floats | None:
        """Of each document to be relevant. Only random rounds, or final labels on all, give an estimate."""
        if self.position.rounds or not self.position.open.any():
            return self.outlook.chances_relevant()
        return None

    def claim(self, other_tests: int = 0, chances: Floats | None = None) -> Claim:
        drawn = np.concatenate([self.scope[:0], *(each.rows for each in self.rounds)])
        return claims.claim(
            self.terms,
            self.evidence,
            in_scope=self._mask(self.scope),
            produced=self.labels.codes == Code.POSITIVE,
            final=self.labels.final,
            drawn=self._mask(drawn[drawn >= 0]),
            other_tests=other_tests,
            chances=chances,
        )

    def _mask(self, rows: Rows) -> Mask:
        mask = np.zeros(len(self.snapshot), bool)
        mask[rows] = True
        return mask

    def _served_for(self, *purposes: str) -> Rows:
        ids = (each for purpose, batch in self._served if purpose in purposes for each in batch)
        rows = self.snapshot.find(list(dict.fromkeys(ids)))
        return rows[rows >= 0]


def _served_since_last_volume(db: Session, review: Review, snapshot: Snapshot) -> list[tuple[str, list[str]]]:
    """Each batch's step or goal, and its IDs. What a batch yielded says nothing of a later volume."""
    grown = max((part.version for part in snapshot.parts if part.row_count > part.replaced_count), default=0)
    batches = select(Selection.provenance, Selection.ids).join(Batch).order_by(Selection.id)
    since = db.execute(batches.where(Batch.review_id == review.id, Selection.corpus_version >= grown))
    return [(made["parameters"].get("step", made["parameters"]["goal"]), ids) for made, ids in since]
