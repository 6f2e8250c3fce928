"""A platform's scores from JSON or a file. Both pass the same checks, and one fault rejects them all."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelplan.errors import InvalidInput
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.labels.reading import first_rows, gather_columns, quoted
from labelplan.features.scores.lookup import Scores
from labelplan.features.scores.numbers import read_numbers
from labelplan.features.scores.schemas import ScoreFileOptions, ScoresRequest
from labelplan.loadfiles import headers
from labelplan.loadfiles.faults import LISTED
from labelplan.loadfiles.limits import Limits
from labelplan.loadfiles.tables import Table, open_table
from labelplan.tables.base import Json

_ADVICE = "No score was recorded."
_SCORE_WORDS = ("score", "rank", "prediction", "probability")


def read_json(request: ScoresRequest, snapshot: Snapshot) -> Scores:
    ids = pa.array([each.id for each in request.scores], pa.string())
    given = _Given(ids, np.array([each.score for each in request.scores], np.float64), snapshot)
    if faults := list(given.faults(lambda place: f"scores[{place}]", LISTED)):
        errors = [{"field": f"scores[{place}].{part}", "message": message} for place, part, message in faults]
        first = " ".join(f"{error['field']}: {error['message']}" for error in errors[:3])
        raise InvalidInput(f"{first} {_ADVICE}", errors=errors)
    return given.by_row("scores")


def read_file(
    path: Path,
    filename: str,
    options: ScoreFileOptions,
    limits: Limits,
    snapshot: Snapshot,
    progress: Callable[[int, int], None],
) -> tuple[Scores, Json]:
    """A score for each row of the snapshot, and how the file was read."""
    with open_table(path, filename, options, limits, [options.id_column]) as table:
        id_column = table.id_column(options.id_column)
        columns = {"id": id_column, "value": _score_column(table, id_column, options)}
        batches = table.batches()
        first = first_rows(table, batches)
        numbers, ids, cells = gather_columns(chain([first], batches), columns, progress)
        values, is_bad = read_numbers(cells)
        for place in np.flatnonzero(is_bad).tolist():
            message = f"The value {quoted(cells[place].as_py())} is not a plain number, such as 1250.5."
            table.faults.add(numbers[place], message, column=columns["value"])
        given = _Given(ids, values, snapshot)
        for place, part, message in given.faults(lambda place: f"row {numbers[place]}"):
            table.faults.add(numbers[place], message, column=columns["id" if part == "id" else "value"])
        if table.faults:
            raise table.faults.error(_ADVICE)
        if not options.score_column and _are_positions(values):
            raise InvalidInput(
                f"{table.name}: the column '{columns['value']}' counts 1, 2, 3 and so on, as places in a "
                "ranking do. If 1 is the best, negate it. If higher is better, name it in "
                f"options.score_column. {_ADVICE}"
            )
        file = {
            "name": filename,
            "id_column": id_column,
            "score_column": columns["value"],
            **table.describe(),
        }
    return given.by_row(filename), file


def _score_column(table: Table, id_column: str, options: ScoreFileOptions) -> str:
    texts = headers.named(table.columns, headers.TEXT | headers.SECOND_CHOICE_TEXT)
    chosen = [name for name in table.columns if name != id_column and name not in texts]
    if options.score_column:
        chosen = [name for name in chosen if name == table.column(options.score_column, "score_column")]
    elif len(chosen) > 1:
        chosen = [name for name in chosen if any(word in headers.key(name) for word in _SCORE_WORDS)]
    if len(chosen) == 1:
        return chosen[0]
    problem = f"several columns that could hold the scores: {headers.listing(chosen)}"
    raise InvalidInput(
        f"{table.name} has {problem if chosen else 'no column that is known to hold the scores'}. "
        f"Set options.score_column from its columns: {headers.listing(table.columns)}.",
        columns=table.columns,
    )


def _are_positions(values: Scores) -> bool:
    """Such as 1, 2, 3 or, with a tie, 1, 2, 2, 4. Taken for scores, they would put the worst first."""
    given = np.sort(values[~np.isnan(values)])
    return len(np.unique(given)) > 2 and np.array_equal(given, np.searchsorted(given, given) + 1)


class _Given:
    def __init__(self, ids: pa.Array, values: Scores, snapshot: Snapshot) -> None:
        self.ids, self.values = ids, values
        self.rows = pc.index_in(ids, snapshot.ids).fill_null(-1).to_numpy()
        scored = np.flatnonzero((self.rows >= 0) & ~np.isnan(values))
        # For each row of the corpus, the first place that scores it.
        self.speaker = np.full(len(snapshot), len(ids))
        np.minimum.at(self.speaker, self.rows[scored], scored)
        self.conflicts = scored[values[scored] != values[self.speaker[self.rows[scored]]]]

    def faults(self, name: Callable[[int], str], limit: int | None = None) -> Iterator[tuple[int, str, str]]:
        """Each as its place, `id` or `score`, and a message."""
        for place in np.flatnonzero(self.rows < 0)[:limit].tolist():
            given = self.ids[place].as_py()
            yield (
                place,
                "id",
                f"The ID {quoted(given)} is not in the corpus." if given else "The ID is blank.",
            )
        for place in self.conflicts[:limit].tolist():
            other = name(self.speaker[self.rows[place]])
            yield place, "score", f"{quoted(self.ids[place].as_py())} has another score in {other}. Keep one."

    def by_row(self, source: str) -> Scores:
        scores: Scores = np.append(self.values, np.nan)[self.speaker]
        if np.isnan(scores).all():
            raise InvalidInput(f"{source} holds no score. To go back to our own, DELETE the review's scores.")
        return scores
