"""The names and values of fields. A cell such as `Roe; Doe` holds two values."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labelplan.errors import InvalidInput
from labelplan.loadfiles import headers
from labelplan.loadfiles.rows import Mask, as_mask


def field_name(fields: Sequence[str], asked: str, location: str) -> str:
    """Finds a field whatever its case and spaces. `location` is where the request names it."""
    if matches := headers.named(fields, {headers.key(asked)}):
        return matches[0]
    known = f"Its fields are {headers.listing(fields)}" if fields else "It has no fields"
    raise InvalidInput(f"{location}: the corpus has no field {asked[:60]!r}. {known}.", fields=list(fields))


def split_values(cells: pa.Array) -> tuple[pa.Array, NDArray[np.int64]]:
    """Returns every value that is not blank, and the index of its cell."""
    lists = pc.split_pattern(cells, ";")
    values = pc.utf8_trim_whitespace(pc.list_flatten(lists))
    is_filled = pc.not_equal(values, "")
    return values.filter(is_filled), pc.list_parent_indices(lists).filter(is_filled).to_numpy()


def fold(values: pa.Array) -> pa.Array:
    """Values that differ only in letter case, outer spaces, accents' encoding or typography are one value."""
    if not pc.all(pc.string_is_ascii(values), min_count=0).as_py():
        values = pc.utf8_normalize(values, "NFKD")
        for typeset, typed in (("[\u2018\u2019]", "'"), ("[\u2010-\u2015]", "-")):
            values = pc.replace_substring_regex(values, typeset, typed)
    return pc.utf8_lower(pc.utf8_trim_whitespace(values))


def check_values(cells: pa.Array, wanted: Sequence[str], location: str) -> None:
    """A mistyped value would quietly narrow the population that a claim is then made about."""
    distinct = fold(cells.fill_null("").unique())
    asked = fold(pa.array(wanted, cells.type))
    is_known = as_mask(pc.is_in(asked, value_set=pa.concat_arrays([distinct, split_values(distinct)[0]])))
    if unknown := [
        each[:60] for each, known in zip(wanted, is_known, strict=True) if each.strip() and not known
    ]:
        raise InvalidInput(
            f"{location}: no document has the value {headers.listing(unknown[:5])}. The corpus's profile "
            "lists the values of each field."
        )


def holds_any(cells: pa.Array, wanted: Sequence[str]) -> Mask:
    """Marks the cells that equal, or list, one of `wanted`. An empty string stands for a blank cell."""
    is_equal, listed, _ = _matches(cells, wanted)
    return is_equal | listed


def holds_only(cells: pa.Array, wanted: Sequence[str]) -> Mask:
    """As `holds_any`, less the cells that also list another value."""
    is_equal, listed, others = _matches(cells, wanted)
    return is_equal | (listed & ~others)


def _matches(cells: pa.Array, wanted: Sequence[str]) -> tuple[Mask, Mask, Mask]:
    """Marks the cells that equal one of `wanted`, those that list one, and those that list another value."""
    encoded = cells.fill_null("").dictionary_encode()
    distinct = fold(encoded.dictionary)
    asked = fold(pa.array(wanted, cells.type))
    values, owners = split_values(distinct)
    is_asked = as_mask(pc.is_in(values, value_set=asked))
    marks = np.zeros((3, len(distinct)), bool)
    marks[0] = as_mask(pc.is_in(distinct, value_set=asked))
    marks[1, owners[is_asked]] = True
    marks[2, owners[~is_asked]] = True
    is_equal, listed, others = marks[:, encoded.indices.to_numpy()]
    return is_equal, listed, others
