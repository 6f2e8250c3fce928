"""How a selection's picks fall over the values of a field."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelplan.core.call import Call
from labelplan.features.corpora.dates import NO_DATE, read_dates
from labelplan.features.corpora.fields import field_name, fold, split_values
from labelplan.features.corpora.schemas import Population
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.populations.rows import resolve
from labelplan.features.selections.schemas import Share, Spread
from labelplan.tables.corpora import Corpus
from labelplan.tables.selections import Selection

MAX_VALUES = 50
_VALUE_CHARACTERS = 200


def spread_of(call: Call, selection: Selection, asked: str) -> Spread:
    corpus = call.get(Corpus, selection.corpus_id)
    name = field_name(corpus.fields, asked, "field")
    snapshot = snapshot_of(call, corpus, selection.corpus_version)
    population = Population.model_validate(selection.provenance.get("parameters", {}).get("population", {}))
    rows = resolve(call.db, snapshot, population, stored=True)
    is_pick = np.isin(rows, snapshot.find(selection.ids))

    cells = pc.utf8_slice_codeunits(snapshot.field(name, rows), 0, 100 * _VALUE_CHARACTERS)
    values, owners = split_values(cells)
    by, values = _grouped_if_dates(pc.utf8_slice_codeunits(values, 0, _VALUE_CHARACTERS))
    blank = np.setdiff1d(np.arange(len(rows)), owners)
    values = pa.concat_arrays([values, pa.nulls(len(blank), values.type)]).fill_null("")
    keys = fold(values).dictionary_encode()
    codes = keys.indices.to_numpy().astype(np.int64)
    # A document counts once for a value, however often it lists it.
    held, holders = np.divmod(np.unique(codes * len(rows) + np.concatenate([owners, blank])), len(rows))
    documents = np.bincount(held)
    picks = np.bincount(held[is_pick[holders]], minlength=len(documents))

    spellings = values.take(np.unique(codes, return_index=True)[1])
    shown = pc.sort_indices(keys.dictionary).to_numpy()
    if by == "value":
        shown = shown[np.argsort(-documents[shown], kind="stable")[:MAX_VALUES]]
    return Spread(
        field=name,
        by=by,
        values=[
            Share(
                value=spellings[code].as_py(),
                documents=documents[code],
                picks=picks[code],
                document_share=documents[code] / len(rows),
                pick_share=picks[code] / max(selection.size, 1),
            )
            for code in shown.tolist()
        ],
        distinct_values=len(documents),
        values_without_pick=int((picks == 0).sum()),
    )


def _grouped_if_dates(values: pa.Array) -> tuple[Literal["value", "month", "year"], pa.Array]:
    """Months, or years where there are too many months or it is open which number is the month."""
    readings = read_dates(values)
    fitting = [days for days in (readings.month_first, readings.day_first) if (days != NO_DATE).all()]
    days = np.maximum(readings.month_first, readings.day_first)
    if not len(days) or (days == NO_DATE).mean() > 0.1:
        return "value", values
    is_settled = len(fitting) == 1 or (readings.month_first == readings.day_first).all()
    days = fitting[0] if fitting else days
    by_month = bool(is_settled) and len(np.unique(days // 100)) <= MAX_VALUES
    periods, places = np.unique(days // 100, return_inverse=True)
    names = [
        "not a date" if period == NO_DATE else f"{period // 100:04d}" + by_month * f"-{period % 100:02d}"
        for period in periods.tolist()
    ]
    return "month" if by_month else "year", pa.array(names, values.type).take(places)
