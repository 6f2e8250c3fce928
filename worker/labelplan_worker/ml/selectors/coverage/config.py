"""Every tuned constant of `coverage`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    scales: tuple[int, ...] = (32, 64, 128)
    """Documents are compared on this many leading dimensions: broad topics, then finer ones."""
    neighbours: int = 10
    walks: tuple[int, ...] = (2, 8, 30)
    """Steps along the graph of neighbours. The longer the walk, the broader the topics that are left."""
    topics: int = 80
    agreement: float = 0.9
    kinship: float = 0.5
    specificity: float = 1.3
    ridge: float = 0.4
    noise: float = 0.15
    """The variance of the part of a label that no topic explains, over that of the topics."""
    length_reward: float = 0.65
    short_text: int = 20
    """Up to this mean of distinct words, term coverage counts in full. Above it, it soon fades."""


CONFIG = Config()
