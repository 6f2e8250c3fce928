"""Whether what a selection or a batch was made from still holds."""

import numpy as np
from numpy.typing import NDArray

from labelplan.core.call import Call
from labelplan.features.labels.codes import Code
from labelplan.features.labels.ledger import read_lines
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.selections import Selection


def is_stale(call: Call, selection: Selection) -> bool:
    """Further labels leave a batch as it is; a changed or withdrawn one that its model knew does not."""
    if selection.corpus_version < call.get(Corpus, selection.corpus_id).version:
        return True
    made_from = selection.provenance["parameters"]
    if made_from.get("basis") != "model":
        return False
    # One reading of the ledger serves a whole page of batches.
    known = call.db.info.setdefault("overturned", {})
    if made_from["review_id"] not in known:
        known[made_from["review_id"]] = _overturned(call, call.get(Review, made_from["review_id"]))
    given, replaced = known[made_from["review_id"]]
    return bool(((given < made_from["ledger_position"]) & (made_from["ledger_position"] <= replaced)).any())


def _overturned(call: Call, review: Review) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each label that differs from its document's present one, the lines that gave and replaced it."""
    lines = read_lines(call.db, review)
    documents = lines.ids.dictionary_encode().indices.to_numpy()
    order = np.argsort(documents, kind="stable")
    given, replaced = order[:-1], order[1:]
    present = lines.outcome().codes[documents[given]]
    differs = (lines.after[given] != present) & (lines.after[given] != Code.UNCODED)
    return given[differs], replaced[differs]
