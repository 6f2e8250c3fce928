"""Pairs of an ID and a value, from JSON or a file. Labels and scores pass the same checks, all or none."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from labelplan.errors import InvalidInput
from labelplan.features.labels.codes import is_among
from labelplan.loadfiles import headers
from labelplan.loadfiles.faults import LISTED
from labelplan.loadfiles.quoting import quoted, redacted
from labelplan.loadfiles.rows import Mask
from labelplan.loadfiles.tables import Table
from labelplan.tables.base import Json

Fault = tuple[int, str, str]
"""The index of a pair, the field or column at fault, and a message."""


@dataclass(frozen=True)
class Known:
    """The IDs that may be given a value."""

    ids: pa.Array
    place: str = "the corpus"
    is_sample: bool = False
    removed: Callable[[], Collection[str]] = frozenset
    """Gives the IDs whose values are passed over, since a batch may be out during a removal."""


@dataclass(frozen=True)
class Pairs:
    """The pairs of a JSON list. `noun` is `label` or `score`."""

    noun: str
    ids: pa.Array
    values: pa.Array
    id_name: str
    value_name: str

    def locate(self, index: int) -> str:
        return f"{self.noun}s[{index}]"

    def reject(self, faults: Iterator[Fault], is_bad: Mask, is_known: Mask, advice: str) -> None:
        errors = [
            {"field": f"{self.locate(index)}.{name}", "message": message}
            for index, name, message in islice(faults, LISTED)
        ]
        if errors:
            count = f"{is_bad.sum():,} of {len(is_bad):,} {self.noun}s are bad."
            first = " ".join(f"{error['field']}: {error['message']}" for error in errors[:3])
            raise InvalidInput(f"{count} {first} {advice}", errors=errors)

    def check(
        self, known: Known, parsed: NDArray[Any], is_given: Mask, is_unreadable: Mask, problem: str, fix: str
    ) -> Mask:
        """Raises on any fault. Marks the one pair that counts for each ID: its first with a value, if any."""
        is_known = is_among(self.ids, known.ids)
        if not is_known.all():
            is_known |= is_among(self.ids, pa.array(list(known.removed()), pa.string()))
        documents = self.ids.dictionary_encode().indices.to_numpy()
        order = np.argsort(~is_given, kind="stable")
        counted = order[np.unique(documents[order], return_index=True)[1]][documents]
        conflicts = is_given & (parsed != parsed[counted])
        is_bad = ~is_known | is_unreadable | conflicts

        def faults() -> Iterator[Fault]:
            for index in map(int, np.flatnonzero(is_bad)):
                document = self.ids[index].as_py()
                if not document:
                    yield index, self.id_name, "The ID is blank."
                elif not is_known[index]:
                    yield index, self.id_name, f"The ID {quoted(document)} is not in {known.place}."
                if is_unreadable[index]:
                    yield index, self.value_name, f"The value {quoted(self.values[index].as_py())} {problem}."
                if conflicts[index]:
                    other = f"another {self.noun} in {self.locate(counted[index])}"
                    yield index, self.value_name, f"{quoted(document)} has {other}. Keep one."

        advice = f"No {self.noun} was recorded."
        if not is_known.all():
            advice += " IDs must match exactly, letter case, accents and leading zeros included."
        self.reject(faults(), is_bad, is_known, f"{advice} {fix}".strip() if is_unreadable.any() else advice)
        return np.asarray(counted == np.arange(len(counted)))


@dataclass(frozen=True)
class FilePairs(Pairs):
    """The pairs in two columns of a file."""

    table: Table
    row_numbers: NDArray[np.int64]
    file: Json

    def locate(self, index: int) -> str:
        return f"row {self.row_numbers[index]}"

    def reject(self, faults: Iterator[Fault], is_bad: Mask, is_known: Mask, advice: str) -> None:
        for index, column, message in faults:
            document = self.ids[index].as_py() if is_known[index] else None
            self.table.faults.add(self.row_numbers[index], message, column=column, id=document)
        if self.table.faults:
            raise self.table.faults.error(advice)


@dataclass(frozen=True)
class Columns:
    """It holds the whole of each column of a file that an option names, or that could hold the values."""

    table: Table
    id_column: str
    named: dict[str, str]
    """It gives the column for each option that was set."""
    cells: dict[str, pa.Array]
    row_numbers: NDArray[np.int64]

    def pairs(self, noun: str, option: str, choose: Callable[[dict[str, pa.Array]], list[str]]) -> FilePairs:
        """The values come from the column that `option` names, or else the only one that `choose` returns."""
        taken = (self.id_column, *self.named.values())
        others = {name: cells for name, cells in self.cells.items() if name not in taken}
        chosen = [self.named[option]] if option in self.named else choose(others)
        if len(chosen) != 1:
            problem = f"several columns that could hold the {noun}s: {headers.listing(chosen)}"
            problem = problem if chosen else f"no column that plainly holds the {noun}s"
            raise InvalidInput(
                f"{self.table.name} has {problem}. "
                f"Set options.{option} from its columns: {headers.listing(self.table.columns)}.",
                columns=redacted(self.table.columns),
            )
        file = {"id_column": self.id_column, **self.named, option: chosen[0], **self.table.describe()}
        ids = self.cells[self.id_column].cast(pa.string())
        values = self.cells[chosen[0]]
        return FilePairs(noun, ids, values, self.id_column, chosen[0], self.table, self.row_numbers, file)


def read_columns(
    table: Table,
    id_header: str | None,
    options: dict[str, str | None],
    could_hold: Callable[[str, pa.Array], bool],
    progress: Callable[[int, int], None],
) -> Columns:
    """`could_hold` gets the name and the first cells of each column that is neither the ID nor a text."""
    id_column = table.id_column(id_header)
    others = value_columns(table, id_column)
    named = {option: table.column(header, option) for option, header in options.items() if header}
    for option, name in named.items():
        if name not in others:
            raise InvalidInput(f"options.{option}: '{name}' holds the IDs or the texts. Name another column.")
    batches = table.batches()
    if (first := next(batches, None)) is None:
        table.faults.raise_if_any()
        raise InvalidInput(f"{table.name} has no rows under its header. Export the documents again.")
    likely = [name for name in others if len(others) == 1 or could_hold(name, first.columns[name])]
    chunks: dict[str, list[pa.Array]] = {name: [] for name in (id_column, *named.values(), *likely)}
    numbers = []
    for rows in chain([first], batches):
        numbers.append(rows.numbers)
        for name, column in chunks.items():
            column.append(rows.columns[name].cast(pa.large_string()))
        progress(sum(map(len, numbers)), 0)
    cells = {name: pa.concat_arrays(column) for name, column in chunks.items()}
    return Columns(table, id_column, named, cells, np.concatenate(numbers))


def value_columns(table: Table, id_column: str) -> list[str]:
    texts = headers.named(table.columns, headers.TEXT | headers.SECOND_CHOICE_TEXT)
    return [name for name in table.columns if name != id_column and name not in texts]
