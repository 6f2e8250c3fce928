"""A validation's labels become the review's final labels, so that its reading is not done twice."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from labelplan.certification.validation.history import latest
from labelplan.core.call import Call
from labelplan.errors import Conflict
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.labels import ledger
from labelplan.features.labels.codes import WORDS, Code, Labels
from labelplan.features.labels.ordering import refuse_while_loading
from labelplan.features.labels.params import OverlayParams
from labelplan.features.labels.reading import Received
from labelplan.features.labels.service import describe
from labelplan.features.validations.responses import read_history
from labelplan.features.validations.schemas import Adoption
from labelplan.tables.base import lock
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.validations import Validation


def adopt(call: Call, validation: Validation, dry_run: bool) -> Adoption:
    """Record each document's latest label, with the validation as reviewer. A second call adds nothing."""
    if validation.verdict is None:
        raise Conflict("The validation has no verdict yet. Finish or abandon it, and then adopt its labels.")
    review = call.get(Review, validation.review_id)
    refuse_while_loading(call.db, review, OverlayParams.kind)
    values = latest(read_history(call.db, validation))
    ids = pa.array(list(values), pa.string())
    codes = np.array([WORDS[value] for value in values.values()], np.int8)
    is_outdated = ~_is_unchanged(call, validation, list(values))

    lock(call.db, review)
    now = ledger.current_labels(call.db, review).of(ids)
    since = ledger.read_lines(call.db, review, validation.ledger_position).outcome().of(ids)
    is_superseded = since.final & (since.reviewers != validation.id) & ~is_outdated
    is_adopted = (now.reviewers == validation.id) & (now.codes == codes)
    # A neutral label settles nothing. It only keeps an unread document from being served.
    is_decided = codes != Code.NEUTRAL
    is_news = ~is_adopted & (is_decided | (now.codes == Code.UNCODED))
    labels = Labels.build(ids, codes, is_decided, validation.id).keep(is_news & ~is_outdated & ~is_superseded)
    snapshot = snapshot_of(call, call.get(Corpus, review.corpus_id))
    comparison = ledger.compare(call.db, review, Received(labels, dry_run=dry_run), snapshot)
    entry = ledger.append(call.db, review, comparison, call.key_id)
    call.db.flush()
    return Adoption(
        **dict(describe(entry)), superseded=int(is_superseded.sum()), outdated=int(is_outdated.sum())
    )


def _is_unchanged(call: Call, validation: Validation, ids: list[str]) -> NDArray[np.bool_]:
    """Return whether each document is still in the corpus, with the text that it had at the draw."""
    corpus = call.get(Corpus, validation.corpus_id)
    if corpus.version == validation.corpus_version:
        return np.ones(len(ids), bool)
    then = snapshot_of(call, corpus, validation.corpus_version)
    now = snapshot_of(call, corpus)
    before, after = then.find(ids), now.find(ids)
    is_same: NDArray[np.bool_] = (before >= 0) & (after >= 0)
    is_same[is_same] = then.text_hashes[before[is_same]] == now.text_hashes[after[is_same]]
    return is_same
