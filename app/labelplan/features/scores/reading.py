"""A platform's scores from a JSON body or a file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelplan.errors import InvalidInput
from labelplan.features.labels.pairs import Known, Pairs, read_columns, value_columns
from labelplan.features.scores import columns
from labelplan.features.scores.lookup import Scores
from labelplan.features.scores.numbers import read_numbers
from labelplan.features.scores.schemas import ScoreFileOptions, ScoresRequest
from labelplan.loadfiles.limits import Limits
from labelplan.loadfiles.rows import Mask
from labelplan.loadfiles.tables import open_table
from labelplan.tables.base import Json


def read_json(request: ScoresRequest, known: Known) -> Scores:
    ids = pa.array([each.id for each in request.scores], pa.string())
    values = np.array([each.score for each in request.scores], np.float64)
    pairs = Pairs("score", ids, pa.array(values), "id", "score")
    return _by_row(pairs, values, np.zeros(len(ids), bool), known, "scores")


def read_file(
    path: Path,
    filename: str,
    options: ScoreFileOptions,
    limits: Limits,
    known: Known,
    progress: Callable[[int, int], None],
) -> tuple[Scores, Json]:
    """Returns a score for each known ID, and how the file was read."""
    with open_table(path, filename, options, limits, [options.id_column]) as table:
        named = {"score_column": options.score_column}
        read = read_columns(table, options.id_column, named, columns.could_hold, progress)
        is_alone = len(value_columns(table, read.id_column)) == 1
        pairs = read.pairs("score", "score_column", list if is_alone else columns.choose)
    scores = _by_row(pairs, *read_numbers(pairs.values), known, filename)
    name = pairs.value_name
    if not options.score_column and (
        (is_ranking := columns.are_positions(name, scores)) or columns.may_be_reversed(name)
    ):
        doubt = "may hold positions in a ranking" if is_ranking else "may score what is not relevant"
        raise InvalidInput(
            f"{table.name}: the column '{name}' {doubt}. "
            "If the lowest is the best, negate it. If higher is better, name it in options.score_column. "
            "No score was recorded."
        )
    return scores, {"name": filename} | pairs.file


def _by_row(pairs: Pairs, values: Scores, is_unreadable: Mask, known: Known, source: str) -> Scores:
    is_given = np.isfinite(values)
    problem = "is not a plain number, such as 1250.5"
    is_counted = pairs.check(known, values, is_given, is_unreadable, problem, "")
    if not is_given.any():
        raise InvalidInput(f"{source} holds no score. To go back to our own, DELETE the review's scores.")
    indices = pc.index_in(known.ids, pairs.ids.filter(is_counted)).fill_null(-1).to_numpy()
    scores: Scores = np.append(values[is_counted], np.nan)[indices]
    return scores
