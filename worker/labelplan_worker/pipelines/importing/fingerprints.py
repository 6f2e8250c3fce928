"""Hashes by which copies and unchanged rows are known."""

from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from labelplan.features.corpora.parts import NO_TEXT
from labelplan.loadfiles.documents import Documents
from labelplan.loadfiles.headers import key
from labelplan.loadfiles.rows import is_blank

Hashes = NDArray[np.uint64]


def fingerprints(documents: Documents) -> tuple[Hashes, Hashes]:
    """Of the text, and of everything but the ID.

    The second ignores the order and spelling of the headers, and empty fields: two exports of one
    document may differ in those.
    """
    of_text = _hashes(documents.texts)
    named = sorted((key(name), cells) for name, cells in documents.fields.items())
    # No cell holds a NUL, so one between the pieces keeps them apart.
    pieces = [
        pc.if_else(pc.equal(cells, ""), "", pc.binary_join_element_wise("", name, cells, "\0"))
        for name, cells in named
    ]
    content = _hashes(pc.binary_join_element_wise(documents.families, *pieces, ""), of_text)
    if documents.vectors is not None:
        for index in np.flatnonzero(documents.vectors.is_valid()).tolist():
            content[index] = xxh3_64_intdigest(
                documents.vectors[index].values.to_numpy(), int(content[index])
            )
    of_text[is_blank(documents.texts)] = NO_TEXT
    return of_text, content


def _hashes(cells: pa.Array, seeds: Hashes | None = None) -> Hashes:
    values = cells.view(pa.binary()).to_pylist()
    hashes = map(xxh3_64_intdigest, values, repeat(0) if seeds is None else seeds.tolist())
    return np.fromiter(hashes, np.uint64, len(values))
