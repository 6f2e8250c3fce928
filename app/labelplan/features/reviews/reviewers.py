"""Each reviewer's labels, and how they have fared against final ones."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sqlalchemy import select

from labelplan.core.call import Call
from labelplan.features.labels.amendments import NEW_TEXT
from labelplan.features.labels.codes import Code, Codes
from labelplan.features.labels.ledger import read_lines
from labelplan.features.labels.lines import Lines
from labelplan.features.reviews.schemas import ErrorRate, ReviewerResponse
from labelplan.http.paging import PageRequest, bad_cursor
from labelplan.kit.schemas import Page
from labelplan.loadfiles.rows import Mask
from labelplan.stats.error_rates import stand_out, weighted_share
from labelplan.tables.proofs import Round
from labelplan.tables.reviews import Review

Indices = NDArray[np.int64]
_CONFIDENCE = 0.95
_DECIDED = (Code.POSITIVE, Code.NEGATIVE)


@dataclass(frozen=True)
class Draw:
    position: int
    documents: Indices
    weights: NDArray[np.float64]


def list_reviewers(call: Call, review: Review, paging: PageRequest) -> Page[ReviewerResponse]:
    """The cursor is the last name of the page before, behind a colon, since a name may be empty."""
    if paging.cursor and not paging.cursor.startswith(":"):
        raise bad_cursor()
    work = Work(read_lines(call.db, review))
    so_far = (Round.review_id == review.id) & (Round.ledger_position <= review.ledger_position)
    rounds = call.db.scalars(select(Round).where(so_far).order_by(Round.number)).all()
    draws = [work.draw(each) for each in rounds]
    # Only the last round can be open, and which of its documents were read first is not random.
    if draws and not np.isin(draws[-1].documents, np.flatnonzero(work.settled_at < work.never)).all():
        draws.pop()
    names = sorted(name for name in work.names if f":{name}" > (paging.cursor or ""))
    items = [work.describe(name, draws) for name in names[: paging.limit]]
    return Page(items=items, next_cursor=f":{names[paging.limit - 1]}" if len(names) > paging.limit else None)


class Work:
    """It holds each reviewer's last label of each tier on each document, as the number of its line."""

    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.never = len(lines.ids)
        numbers = np.arange(len(lines.ids))
        ids = lines.ids.dictionary_encode()
        self.ids = ids.dictionary
        self.documents: Indices = ids.indices.to_numpy().astype(np.int64)
        names = pa.array(lines.reviewers, pa.string()).dictionary_encode()
        self.reviewers: Indices = names.indices.to_numpy().astype(np.int64)

        # A withdrawal, or a new text, voids the document's labels so far.
        voids = (lines.after == Code.UNCODED) | (lines.reviewers == NEW_TEXT)
        voided_at = np.full(len(self.ids), -1)
        np.maximum.at(voided_at, self.documents[voids], numbers[voids])
        live = numbers[numbers > voided_at[self.documents]][::-1]
        keys = (self.reviewers[live] * len(self.ids) + self.documents[live]) * 2 + lines.final[live]
        self.latest = live[np.unique(keys, return_index=True)[1]]

        finals = live[lines.final[live]]
        self.settled_at = np.full(len(self.ids), self.never)
        np.minimum.at(self.settled_at, self.documents[finals], finals)
        settled, last = np.unique(self.documents[finals], return_index=True)
        truth: Codes = np.zeros(len(self.ids), np.int8)
        truth[settled] = lines.after[finals[last]]
        self.is_judged: Mask = ~lines.final & np.isin(lines.after, _DECIDED)
        self.is_checked: Mask = self.is_judged & np.isin(truth, _DECIDED)[self.documents]
        self.is_wrong: Mask = self.is_checked & (lines.after != truth[self.documents])

        owners = self.reviewers[self.latest]
        self.checked = np.bincount(owners, self.is_checked[self.latest]).astype(np.int64)
        self.overturned = np.bincount(owners, self.is_wrong[self.latest]).astype(np.int64)
        self.stands_out = stand_out(self.checked, self.overturned, _CONFIDENCE)
        self.names: dict[str, int] = {
            names.dictionary[each].as_py(): each for each in np.unique(owners).tolist()
        }

    def draw(self, drawn: Round) -> Draw:
        """Within a round, weights go by the inverse chance. Each round counts by the share that it drew."""
        chances = np.array([each.chance for each in drawn.protocol.strata])
        usual = np.average(chances, weights=[each.population for each in drawn.protocol.strata])
        documents = pc.index_in(pa.array(drawn.ids, pa.string()), self.ids).fill_null(-1).to_numpy()
        return Draw(drawn.ledger_position, documents, usual / chances[np.array(drawn.strata, np.int64) - 1])

    def describe(self, name: str, draws: list[Draw]) -> ReviewerResponse:
        reviewer = self.names[name]
        own = self.latest[self.reviewers[self.latest] == reviewer]
        judged = own[self.is_judged[own]]
        codes = self.lines.after[judged]
        return ReviewerResponse(
            reviewer=name or None,
            labels=len(np.unique(self.documents[own])),
            final=int(self.lines.final[own].sum()),
            checked=int(self.checked[reviewer]),
            overturned=int(self.overturned[reviewer]),
            stands_out=bool(self.stands_out[reviewer]),
            error_rate=self._error_rate(judged, draws),
            positives_wrong=self._error_rate(judged[codes == Code.POSITIVE], draws),
            negatives_wrong=self._error_rate(judged[codes == Code.NEGATIVE], draws),
        )

    def _error_rate(self, labels: Indices, draws: list[Draw]) -> ErrorRate | None:
        """Errors known before a round are counted. The round stands for the labels then unchecked."""
        documents = self.documents[labels]
        is_wrong = self.is_wrong[labels]
        is_checked = self.is_checked[labels]
        if not len(labels):
            return None
        fewest = float(is_wrong.mean())
        most = float((is_wrong | ~is_checked).mean())
        if is_checked.all():
            return ErrorRate(estimate=fewest, low=fewest, high=fewest, drawn=0)
        sample = []
        for draw in draws:
            existed = labels < draw.position
            was_open = existed & (self.settled_at[documents] >= draw.position)
            _, mine, drawn = np.intersect1d(documents, draw.documents, return_indices=True)
            counts = (was_open & is_checked)[mine]
            if counts.any():
                known = (is_wrong & existed & ~was_open).sum() / existed.sum()
                unknown = was_open.sum() / existed.sum()
                columns = (is_wrong[mine[counts]], draw.weights[drawn[counts]], known, unknown)
                sample.append(np.broadcast_arrays(*columns))
        if not sample:
            return None
        hits, weights, known, unknown = np.concatenate(sample, axis=1)
        share = weighted_share(hits > 0, weights, _CONFIDENCE)
        rates = np.average(known, weights=weights) + np.average(unknown, weights=weights) * np.array(share)
        estimate, low, high = rates.clip(fewest, most).tolist()
        return ErrorRate(estimate=estimate, low=low, high=high, drawn=len(hits))
