"""The ranking's tuned constants. `benchmarks/tune_ranking.py` varies and ablates each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    """Cached features are keyed by all of it. A share is a view's part of a document's squared length."""

    bm25_k1: float = 2.5
    bm25_b: float = 0.75
    idf_floor: float = 0.05
    """Words that nearly every document has, such as a disclaimer's, weigh next to nothing."""
    burstiness_power: float = 0.3
    number_weight: float = 0.3
    word_share: float = 0.15
    subword_share: float = 0.6
    pair_share: float = 0.35
    topic_share: float = 0.06
    static_share: float = 0.1
    layout_share: float = 0.15
    vector_share: float = 0.3
    """It is that of supplied vectors, or of the encoder that a review names."""
    cost: float = 0.5
    positive_weight: float = 2.5
    """All positives together weigh so many times the negatives."""
    presumed_weight: float = 0.1
    term_emphasis: float = 1.0
    axis_emphasis: float = 3.0


CONFIG = Config()
