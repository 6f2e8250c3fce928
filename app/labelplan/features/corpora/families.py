"""Families: a mail and its attachments, however many imports they came in."""

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from labelplan.features.corpora.snapshot import Snapshot
from labelplan.loadfiles.documents import GROUP_LINK, LINK_SEPARATOR, PARENT_LINK
from labelplan.loadfiles.rows import Mask, as_mask

# What exports write for "none", or for a member's role. A family may well be numbered 0.
_WORDS = "-|n/a|null|none|yes|no|true|false|parent|child|attachment|standalone"
_PLACEHOLDER = rf"(?i)^({GROUP_LINK}({_WORDS})|{PARENT_LINK}({_WORDS}|0|-1|na))$"


def family_numbers(snapshot: Snapshot) -> NDArray[np.int32]:
    """Gives each row a number that it shares with the rest of its family and with no other row.

    Documents and the distinct links are the nodes of a graph, so chains of parents, loops, and the
    children of an absent parent need no case of their own.
    """
    size, links = len(snapshot), pc.split_pattern(snapshot.column("family"), LINK_SEPARATOR)
    linked = pc.list_parent_indices(links).to_numpy()
    if not len(linked):
        return np.arange(size, dtype=np.int32)
    encoded = pc.list_flatten(links).dictionary_encode()
    to_parent = np.flatnonzero(as_mask(pc.starts_with(encoded.dictionary, PARENT_LINK)))
    parent_ids = pc.utf8_slice_codeunits(encoded.dictionary.take(to_parent), len(PARENT_LINK))
    parents = snapshot.find(parent_ids.to_pylist())
    is_link = ~as_mask(pc.match_substring_regex(encoded.dictionary, _PLACEHOLDER))
    is_link[to_parent[parents >= 0]] = True
    targets = encoded.indices.to_numpy()
    documents = np.append(linked[is_link[targets]], parents[parents >= 0])
    nodes = size + np.append(targets[is_link[targets]], to_parent[parents >= 0])
    count = size + len(encoded.dictionary)
    graph = coo_array((np.ones(len(nodes), bool), (documents, nodes)), shape=(count, count))
    numbers: NDArray[np.int32] = connected_components(graph, directed=False)[1][:size]
    return numbers


def in_families_of(snapshot: Snapshot, marked: Mask) -> Mask:
    numbers = family_numbers(snapshot)
    return np.isin(numbers, numbers[marked])


def with_families(snapshot: Snapshot, picks: Sequence[str]) -> dict[str, str | None]:
    """Follows each pick by the members of its family that are not listed yet. They map to that pick."""
    numbers, rows = family_numbers(snapshot), snapshot.rows_of(picks, "ids")
    is_member = np.isin(numbers, numbers[rows])
    is_member[rows] = False
    members: dict[int, list[str]] = {}
    for number, id_ in zip(
        numbers[is_member].tolist(), snapshot.ids_at(np.flatnonzero(is_member)), strict=True
    ):
        members.setdefault(number, []).append(id_)
    listed: dict[str, str | None] = {}
    for pick, number in zip(picks, numbers[rows].tolist(), strict=True):
        listed[pick] = None
        listed |= dict.fromkeys(sorted(members.pop(number, [])), pick)
    return listed
