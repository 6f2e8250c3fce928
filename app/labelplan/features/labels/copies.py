"""One label for all exact copies of a text, in the reviews that ask for it."""

import numpy as np
import pyarrow as pa

from labelplan.features.corpora.parts import NO_TEXT
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.labels.codes import Labels, is_among

REVIEWER = "(copy)"
"""Such labels go under this name, so that one reading counts once in its reviewer's record."""


def labels_of_copies(snapshot: Snapshot, labels: Labels) -> Labels:
    """Returns a label for every other copy of these documents. Copies that disagree pass nothing on."""
    own = labels.of(snapshot.ids)
    is_given = is_among(snapshot.ids, labels.ids)
    hashes = snapshot.text_hashes
    sources = np.flatnonzero(is_given & (hashes != NO_TEXT))
    texts, first, text_of = np.unique(hashes[sources], return_index=True, return_inverse=True)
    codes = own.codes[sources[first]]
    agree = np.bincount(text_of, own.codes[sources] != codes[text_of], len(texts)) == 0
    is_final = np.bincount(text_of, own.final[sources], len(texts)) > 0
    copies = np.flatnonzero(~is_given & is_among(pa.array(hashes), pa.array(texts[agree])))
    places = texts.searchsorted(hashes[copies])
    return Labels.build(snapshot.ids.take(copies), codes[places], is_final[places], REVIEWER)
