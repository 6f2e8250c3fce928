"""The two files that the other side needs: the report, and the population that it was drawn from."""

import numpy as np
import pyarrow as pa
from fastapi import Response
from sqlalchemy.orm import Session

from labelplan import __version__
from labelplan.certification.proof.population import PLACES, Population
from labelplan.certification.proof.rounds import Assignment
from labelplan.certification.proof.schemas import ProofReport, RoundDocument, RoundReport, TermsChange
from labelplan.features.proofs.files import identities, match, read_round
from labelplan.features.proofs.readings import ReadRound
from labelplan.features.proofs.record import ProofRecord
from labelplan.features.proofs.schemas import PopulationOptions, ProofView
from labelplan.features.proofs.service import describe
from labelplan.http.downloads import attachment
from labelplan.loadfiles.overlays import write_overlay
from labelplan.tables.base import now
from labelplan.tables.corpora import Corpus


def proof_report(db: Session, record: ProofRecord, view: ProofView) -> ProofReport:
    report = ProofReport(
        **dict(describe(db, record, view)),
        corpus_name=db.get_one(Corpus, record.review.corpus_id).name,
        review_name=record.review.name,
        generated_at=now(),
        generated_by=__version__,
        coding_hash=_population(record, record.snapshot.ids, []).coding_hash(),
        terms_history=[TermsChange(**each) for each in record.proof.terms],
        rounds=[_round_report(each) for each in record.rounds],
    )
    report.digest = report.compute_digest()
    return report


def _round_report(read: ReadRound) -> RoundReport:
    stored = read.round
    drawn = zip(stored.ids, stored.strata, read.readings, strict=True)
    return RoundReport(
        **dict(stored.protocol),
        commitment=stored.commitment,
        nonce=stored.nonce,
        corpus_version=stored.corpus_version,
        ledger_position=stored.ledger_position,
        created_at=stored.created_at,
        counted=read.counted,
        errors=len(read.errors),
        penalty=read.penalty,
        draw=[
            RoundDocument(id=each, stratum=stratum, readings=readings) for each, stratum, readings in drawn
        ],
    )


def download_population(record: ProofRecord, options: PopulationOptions) -> Response:
    population = _population(record, *_follow_documents(record))
    lines = write_overlay(population.ids.to_pylist(), options.format, columns=population.columns())
    return attachment(lines, f"{record.proof.id}-population.{options.format}")


def _population(record: ProofRecord, ids: pa.Array, rounds: list[Assignment]) -> Population:
    """`ids` are the snapshot's, then those of documents that are gone."""
    gone = (0, len(ids) - len(record.snapshot))
    places = np.where(record.position.in_scope, PLACES.index("in_scope"), PLACES.index("out_of_scope"))
    codes, final = record.labels.codes, record.labels.final
    return Population.in_order(ids, np.pad(places, gone), np.pad(codes, gone), np.pad(final, gone), rounds)


def _follow_documents(record: ProofRecord) -> tuple[pa.Array, list[Assignment]]:
    """Every document back through the rounds, by the same matches that carried its exposure forward."""
    snapshot = record.snapshot
    ids, later, version = snapshot.ids, identities(snapshot), snapshot.version
    lines = np.arange(len(ids))
    placed = []
    for read in reversed(record.rounds):
        if read.round.corpus_version != version:
            then, version = read_round(snapshot, read.round, ["id", "text_hash"]), read.round.corpus_version
            lines = np.append(lines, -1)[match(then, later)]
            is_gone = lines < 0
            lines[is_gone] = len(ids) + np.arange(is_gone.sum())
            ids, later = pa.concat_arrays([ids, then["id"].combine_chunks().filter(is_gone)]), then
        placed.append((lines, read_round(snapshot, read.round, ["stratum"])["stratum"].to_numpy()))
    rounds = np.zeros((len(placed), len(ids)), np.int32)
    for assignment, (lines, strata) in zip(rounds, reversed(placed), strict=True):
        assignment[lines] = strata
    return ids, list(rounds)
