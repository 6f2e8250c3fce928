"""The ranking's tuned constants. Cached features are keyed by their digest."""

from dataclasses import dataclass

from xxhash import xxh64_hexdigest


@dataclass(frozen=True)
class Config:
    stem_letters: int = 5
    bm25_k1: float = 2.5
    bm25_b: float = 0.75
    burstiness_power: float = 0.3
    number_weight: float = 0.3
    singleton_weight: float = 0.05
    # A share is a view's part of a document's squared length.
    term_shares: tuple[float, ...] = (0.5, 0.35, 0.15)
    topic_share: float = 0.05
    layout_share: float = 0.15
    supplied_share: float = 0.3
    topics: int = 50
    layouts: int = 46
    cost: float = 0.5
    positive_weight: float = 2.5  # Of all positives together, to the negatives' 1.
    presumed_negatives: int = 300  # Unread documents, which show what ordinary text is like.
    presumed_weight: float = 0.1
    axis_emphasis: float = 3.0
    sharpening: float = 0.3
    negative_evidence: float = 0.7


CONFIG = Config()
DIGEST = xxh64_hexdigest(repr(CONFIG).encode())
