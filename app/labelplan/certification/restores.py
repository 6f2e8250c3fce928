"""A claim about a restored corpus rests on a file that a user held, and says so."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from labelplan.kit.schemas import ResponseModel


class DisclosedRestore(ResponseModel):
    created_at: datetime
    exported_at: datetime
    original_corpus_id: str
    sha256: str
    """Of the archive's file."""
    confirmed: bool
    """True if the deployment that restored the archive had itself written it, byte for byte."""


def restore_cautions(restores: Sequence[DisclosedRestore]) -> Iterator[str]:
    for each in restores:
        origin = (
            "The service had written that archive, and found it unchanged."
            if each.confirmed
            else "The service had no record of writing that archive, so it cannot tell whether labels, "
            "draws or verdicts in it were edited. Compare the hash with the one recorded at the export."
        )
        yield (
            f"This matter was restored on {each.created_at:%Y-%m-%d} from an archive of "
            f"{each.original_corpus_id} dated {each.exported_at:%Y-%m-%d}, with the SHA-256 {each.sha256}. "
            f"{origin} Tests made on the original after the export may be missing here."
        )
