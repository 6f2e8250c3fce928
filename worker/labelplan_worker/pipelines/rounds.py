"""Drawing a round of a running proof."""

import secrets

import numpy as np
import pyarrow.compute as pc

from labelplan.certification.proof.policy import design_round
from labelplan.certification.proof.rounds import RoundProtocol, assignment_hash, draw
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.proofs.files import write_round
from labelplan.features.proofs.record import ProofRecord
from labelplan.kit.hashing import hashed_order
from labelplan.tables.proofs import Round
from labelplan_worker.ml.features import Rows
from labelplan_worker.pipelines.batch_strategies import Values
from labelplan_worker.runtime.attempt import Attempt


def draw_round(job: Attempt, record: ProofRecord, scores: Values) -> tuple[Round, Rows]:
    """Returns the round and its rows, shuffled.

    Nothing of the draw shows before the job has succeeded, so to cancel it is no way to choose among draws.
    """
    job.stage("drawing")
    snapshot = record.snapshot
    strata, assignment = design_round(record.outlook, scores)
    file = job.outputs / "round.parquet"
    write_round(file, snapshot, record.evidence, assignment)
    order = _byte_order(job, snapshot)
    last = record.rounds[-1].round if record.rounds else None
    protocol = RoundProtocol(
        number=len(record.rounds) + 1,
        follows=f"{last.commitment}:{last.nonce}" if last else record.review.id,
        confidence=record.terms.confidence,
        second_look=record.terms.second_look,
        strata=strata,
        population_hash=assignment_hash(snapshot.ids.take(order), assignment[order]),
    )
    commitment = protocol.commit()

    nonce = secrets.token_hex(16)
    rows = order[draw(strata, assignment[order], commitment, nonce)]
    rows = rows[hashed_order(snapshot.ids_at(rows), f"order:{nonce}")]
    claim = record.claim()
    drawn = Round(
        tenant=job.tenant,
        corpus_id=job.corpus_id,
        review_id=record.review.id,
        number=protocol.number,
        corpus_version=snapshot.version,
        ledger_position=record.review.ledger_position,
        terms=protocol.model_dump(mode="json"),
        commitment=commitment,
        nonce=nonce,
        ids=snapshot.ids_at(rows),
        strata=assignment[rows].tolist(),
        text_hashes=[f"{each:x}" for each in snapshot.text_hashes[rows].tolist()],
        produced=claim.produced,
        recall_low=claim.recall.low,
        path=job.stored_path(file),
    )
    return drawn, rows


def _byte_order(job: Attempt, snapshot: Snapshot) -> Rows:
    """Sorting a large corpus's IDs takes longer than the rest of a round, so the order is kept."""
    folder = job.cached(
        f"id-orders/{snapshot.version}",
        lambda new: np.save(new / "rows.npy", pc.sort_indices(snapshot.ids).to_numpy().astype(np.int32)),
    )
    return np.asarray(np.load(folder / "rows.npy"), np.int64)
