import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from fastapi import Response
from sqlalchemy import delete

from labelplan.core.call import Call
from labelplan.errors import Conflict, InvalidInput
from labelplan.features.corpora.removed import removed_ids
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.labels.ordering import refuse_while_loading
from labelplan.features.labels.pairs import Known
from labelplan.features.reviews.ranking import submit_ranking
from labelplan.features.scores import lookup
from labelplan.features.scores.params import ScoreFileParams, ScoringParams
from labelplan.features.scores.reading import read_json
from labelplan.features.scores.schemas import (
    ScoreDownload,
    ScoreFileOptions,
    ScoresRequest,
    ScoresSummary,
    Source,
)
from labelplan.http.downloads import attachment
from labelplan.http.uploads import Upload
from labelplan.jobs import service as jobs
from labelplan.jobs.schemas import JobResponse
from labelplan.loadfiles.overlays import write_overlay
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.scores import ScoreSet

NO_POSITIVE = (
    "Our model has nothing to learn from: the review needs a positive label outside its control sets. "
    "Label a batch first."
)


def check_rankable(corpus: Corpus) -> None:
    if not corpus.has_text and corpus.dimensions is None:
        raise InvalidInput(
            "The corpus has neither texts nor vectors to rank by. Import them, or PUT the platform's scores."
        )


def start_scoring(call: Call, review: Review) -> JobResponse:
    if not review.positive:
        raise Conflict(NO_POSITIVE)
    check_rankable(call.get(Corpus, review.corpus_id))
    return submit_ranking(call, review, ScoringParams(review_id=review.id))


def put_scores(call: Call, review: Review, request: ScoresRequest) -> ScoresSummary:
    refuse_while_loading(call.db, review, ScoreFileParams.kind)
    snapshot = snapshot_of(call, call.get(Corpus, review.corpus_id))
    known = Known(snapshot.ids, removed=lambda: removed_ids(call.db, review.corpus_id))
    scores = lookup.new_scores(review, "platform", snapshot.version, 0, read_json(request, known))
    lookup.replace_scores(call.db, scores)
    return describe(call, review, scores)


def submit_file(call: Call, review: Review, upload: Upload) -> JobResponse:
    upload.expect("file", "options")
    params = ScoreFileParams(
        review_id=review.id,
        filename=upload.filenames.get("file", "file"),
        options=upload.parse(ScoreFileOptions, "options"),
    )
    return jobs.submit(call, review.corpus_id, params, files={"file": upload.parts["file"]})


def drop_platform_scores(call: Call, review: Review) -> None:
    refuse_while_loading(call.db, review, ScoreFileParams.kind)
    call.db.execute(delete(ScoreSet).where(ScoreSet.review_id == review.id, ScoreSet.source == "platform"))


def get_scores(call: Call, review: Review, source: Source | None) -> ScoreSet:
    scores = lookup.scores_from(call.db, review, source) if source else lookup.current_scores(call.db, review)
    if scores is None and source == "platform":
        raise Conflict(f"The review has no scores from a platform. Send them with PUT {review.url}/scores.")
    if scores is None:
        raise Conflict(
            "Our model has not scored this review yet. Once a document is labelled positive, ask for a batch "
            f"or POST {review.url}/scores."
        )
    return scores


def describe(call: Call, review: Review, scores: ScoreSet) -> ScoresSummary:
    corpus = call.get(Corpus, review.corpus_id)
    ours = scores.source == "model"
    now = (review.ledger_position, lookup.control_size(call.db, review))
    relabeled = ours and (scores.ledger_position, scores.control_size) != now
    return ScoresSummary(
        id=scores.id,
        review_id=review.id,
        source="model" if ours else "platform",
        in_use=not ours or lookup.scores_from(call.db, review, "platform") is None,
        corpus_version=scores.corpus_version,
        ledger_position=scores.ledger_position,
        stale=relabeled or scores.corpus_version < corpus.version,
        scored=scores.scored,
        unscored=corpus.document_count - scores.scored,
        file=scores.file,
        created_at=scores.created_at,
    )


def download(call: Call, review: Review, options: ScoreDownload) -> Response:
    scores = get_scores(call, review, options.source)
    snapshot = snapshot_of(call, call.get(Corpus, review.corpus_id))
    values = lookup.scores_by_row(call.db, scores, snapshot)
    if scores.source == "model":
        values = np.round(values, 8)
    table = pa.table({"id": snapshot.ids, "score": pa.array(values, from_pandas=True)})
    table = table.take(pc.sort_indices(table, [("score", "descending"), ("id", "ascending")]))
    if options.format == "json":
        pages = (orjson.dumps(part.to_pylist())[1:-1] for part in table.to_batches(10_000))
        listed = orjson.Fragment(b"[" + b",".join(pages) + b"]")
        answer = describe(call, review, scores).model_dump(mode="json") | {"scores": listed}
        return Response(orjson.dumps(answer), media_type="application/json")
    lines = write_overlay(
        table["id"].to_pylist(),
        options.format,
        id_header=options.id_header,
        bom=options.bom,
        columns={"score": table["score"].to_pylist()},
    )
    return attachment(lines, f"{scores.id}.{options.format}")
