"""Labels from a JSON body or a coding overlay. Both pass the same checks, and one fault rejects them all."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from labelplan.errors import InvalidInput
from labelplan.features.labels.codes import UNKNOWN, WORDS, Code, Labels, codes_of_values, is_among
from labelplan.features.labels.schemas import LabelsRequest, OverlayOptions
from labelplan.loadfiles import headers
from labelplan.loadfiles.faults import LISTED
from labelplan.loadfiles.limits import Limits
from labelplan.loadfiles.rows import Rows
from labelplan.loadfiles.tables import Table, open_table
from labelplan.tables.base import Json
from labelplan.tables.reviews import Review

_OWN_HEADERS = {"value", "label"}
_USUAL_HEADERS = {
    *("code", "coding", "tag", "designation", "decision", "reviewdecision", "codingvalue"),
    *("responsive", "responsiveness", "responsivedesignation", "relevant", "relevance"),
}
_YES_OR_NO = {"positive": ["yes", "y", "true", "1"], "negative": ["no", "n", "false", "0"], "neutral": []}
_EMPTY_STEMS = {"", "revie", "docum", "email"}


@dataclass(frozen=True)
class Known:
    """The IDs that may be labelled."""

    ids: pa.Array
    place: str = "the corpus"


@dataclass(frozen=True)
class Received:
    labels: Labels
    """In the order given. UNCODED only under `blank_clears`."""
    blank: int
    repeated: int
    file: Json | None = None


def read_json(request: LabelsRequest, review: Review, known: Known) -> Received:
    ids = pa.array([label.id for label in request.labels], pa.string())
    values = pa.array([label.value for label in request.labels], pa.string())
    rows = _Rows(ids, values, review, known)
    if count := int(rows.is_bad.sum()):
        errors = [
            {"field": f"labels[{place}].{part}", "message": message}
            for place, part, message in rows.faults(lambda place: f"labels[{place}]", LISTED)
        ]
        first = " ".join(f"{error['field']}: {error['message']}" for error in errors[:3])
        raise InvalidInput(
            f"{count:,} of {len(ids):,} labels are bad. {first} {rows.advice()}", errors=errors
        )
    return rows.received(request.blank_clears)


def read_overlay(
    path: Path,
    filename: str,
    options: OverlayOptions,
    limits: Limits,
    review: Review,
    known: Known,
    progress: Callable[[int, int], None],
) -> Received:
    with open_table(path, filename, options, limits, [options.id_column]) as table:
        id_column, batches = table.id_column(options.id_column), table.batches()
        first = first_rows(table, batches)
        columns = {"id": id_column, "value": _value_column(table, id_column, first, options, review)}
        numbers, ids, values = gather_columns(chain([first], batches), columns, progress)
        rows = _Rows(ids, values, review, known)
        for place, part, message in rows.faults(lambda place: f"row {numbers[place]}"):
            named = ids[place].as_py() if rows.is_known[place] else None
            table.faults.add(numbers[place], message, column=columns[part], id=named)
        if table.faults:
            raise table.faults.error(rows.advice())
        file = {
            "name": filename,
            "id_column": id_column,
            "value_column": columns["value"],
            **table.describe(),
        }
    return replace(rows.received(options.blank_clears), file=file)


def first_rows(table: Table, batches: Iterator[Rows]) -> Rows:
    if (first := next(batches, None)) is None:
        table.faults.raise_if_any()
        raise InvalidInput(f"{table.name} has no rows under its header. Export the documents again.")
    return first


def gather_columns(
    batches: Iterator[Rows], columns: dict[str, str], progress: Callable[[int, int], None]
) -> tuple[NDArray[np.int64], pa.Array, pa.Array]:
    numbers, ids, values, done = [], [], [], 0
    for rows in batches:
        numbers.append(rows.numbers)
        ids.append(rows.columns[columns["id"]].cast(pa.string()))
        values.append(rows.columns[columns["value"]].cast(pa.large_string()))
        done += len(rows)
        progress(done, 0)
    return np.concatenate(numbers), pa.concat_arrays(ids), pa.concat_arrays(values)


def _value_column(table: Table, id_column: str, first: Rows, options: OverlayOptions, review: Review) -> str:
    """An export may answer several questions in the same words, so a usual name wins only without a rival."""
    texts = headers.named(table.columns, headers.TEXT | headers.SECOND_CHOICE_TEXT)
    others = [name for name in table.columns if name != id_column and name not in texts]
    if options.value_column:
        chosen = [name for name in [table.column(options.value_column, "value_column")] if name in others]
    elif len(others) == 1:
        chosen = others
    else:
        chosen = headers.named(others, {headers.key(review.name)}) or headers.named(others, _OWN_HEADERS)
        chosen = chosen or _likely_columns({name: first.columns[name][:1000] for name in others}, review)
    if len(chosen) == 1:
        return chosen[0]
    problem = f"several columns that could hold the codes: {headers.listing(chosen)}"
    raise InvalidInput(
        f"{table.name} has {problem if chosen else 'no column that is known to hold the codes'}. "
        f"Set options.value_column from its columns: {headers.listing(table.columns)}.",
        columns=table.columns,
    )


def _likely_columns(columns: dict[str, pa.Array], review: Review) -> list[str]:
    """Those with a usual name, or with codes that say more than yes or no, and all their rivals."""
    coded = [name for name, cells in columns.items() if _holds(review.coding, cells)]
    usual = headers.named(list(columns), _USUAL_HEADERS)
    if not usual and all(_holds(_YES_OR_NO, columns[name]) for name in coded):
        return []
    # As `Privileged` is to a review called `Privilege log`.
    stems = {headers.key(word)[:5] for word in review.name.split()} - _EMPTY_STEMS
    return [name for name in columns if name in usual or name in coded or headers.key(name)[:5] in stems]


def _holds(coding: Json, cells: pa.Array) -> bool:
    codes = codes_of_values(coding, cells)
    return bool((codes > Code.UNCODED).sum() > 9 * (codes == UNKNOWN).sum())


class _Rows:
    def __init__(self, ids: pa.Array, values: pa.Array, review: Review, known: Known) -> None:
        self.ids, self.values, self.coding, self.known = ids, values, review.coding, known
        self.codes = codes_of_values(review.coding, values)
        self.is_known = is_among(ids, known.ids)
        documents, places = ids.dictionary_encode().indices.to_numpy(), np.arange(len(ids))
        # The row that speaks for an ID is its first with a value or, failing that, its first.
        speaker = np.full(len(ids), 2 * len(ids))
        np.minimum.at(speaker, documents, np.where(self.codes > Code.UNCODED, places, len(ids) + places))
        self.speaker = speaker[documents] % max(len(ids), 1)
        self.conflicts = (self.codes > Code.UNCODED) & (self.codes != self.codes[self.speaker])
        self.is_bad = ~self.is_known | (self.codes == UNKNOWN) | self.conflicts

    def faults(self, name: Callable[[int], str], limit: int | None = None) -> Iterator[tuple[int, str, str]]:
        """Each as its place, `id` or `value`, and a message."""
        for place in np.flatnonzero(self.is_bad)[:limit].tolist():
            document = self.ids[place].as_py()
            if not document:
                yield place, "id", "The ID is blank."
            elif not self.is_known[place]:
                yield place, "id", f"The ID {quoted(document)} is not in {self.known.place}."
            if self.codes[place] == UNKNOWN:
                yield place, "value", f"The value {quoted(self.values[place].as_py())} is unknown."
            if self.conflicts[place]:
                other = self.speaker[place]
                here, there = Code(self.codes[place]).word, Code(self.codes[other]).word
                yield place, "value", f"{quoted(document)} is {here} here but {there} in {name(other)}."

    def advice(self) -> str:
        advice = ["No label was recorded."]
        if not self.is_known.all():
            advice.append("IDs must match exactly, letter case, accents and leading zeros included.")
        if (self.codes == UNKNOWN).any():
            values = [value for word in WORDS for value in (word, *self.coding[word])]
            advice.append(f"The review's coding values are {headers.listing(values)}.")
        if self.conflicts.any():
            advice.append("Give each document one value in a request.")
        return " ".join(advice)

    def received(self, blank_clears: bool) -> Received:
        distinct = Labels(self.ids, self.codes).keep(self.speaker == np.arange(len(self.ids)))
        labels = distinct if blank_clears else distinct.keep(distinct.codes != Code.UNCODED)
        return Received(labels, blank=len(distinct) - len(labels), repeated=len(self.ids) - len(distinct))


def quoted(cell: str) -> str:
    """A long cell may be a document's text in the wrong column, and is not repeated."""
    return repr(cell) if len(cell) <= 100 and len(cell.split()) <= 5 else f"of {len(cell):,} characters"
