"""Every tuned constant of `coverage`. `benchmarks/selector_tuning.py` tunes them and ablates each part."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    """A power or a weight of 0 turns its part off."""

    block: int = 5000
    """The most documents whose kernel is held at once."""
    scales: tuple[int, ...] = (32, 64, 128)
    """Documents are compared on this many leading dimensions: broad topics, then finer ones."""
    static_share: float = 0.35
    """The static embeddings' share of the cosine between two documents' topics."""

    facility_power: float = 1.4
    facility_fade: float = 0.125
    """The power halves when this share of the documents has labels: later, it would pick outliers."""
    facility_neighbours: int = 256
    """A document can stand for this many others."""

    error_power: float = 1.0
    topics: int = 48
    wording_share: float = 0.6
    """The weight of the terms' own principal components, beside the topics' 1."""
    ridge: float = 0.4

    kinship: float = 0.7
    specificity: float = 1.3

    term_power: float = 1.0
    short_text: int = 30
    """Up to this mean of distinct words, term coverage counts in full. Above it, it soon fades."""
    term_coherence: float = 0.6
    """A term counts by this power of how alike in topic its documents are."""

    length_power: float = 1.05
    length_allowance: float = 1.225
    """The picks' mean length, over the pool's, is steered to at most this."""


CONFIG = Config()
