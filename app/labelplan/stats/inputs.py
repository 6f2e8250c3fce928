"""The counts and levels that every method takes, and their limits."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from labelplan.errors import InvalidInput

MAX_POPULATION = 10**10
MAX_CONFIDENCE = 0.999999999
MAX_STRATIFIED_SAMPLE = 5_000_000

Sides = Literal["two", "upper", "lower"]
Guarantee = Literal["exact", "conservative", "approximate"]


@dataclass(frozen=True, slots=True)
class Count:
    """`hits` relevant documents in a simple random `sample` drawn from `population` documents."""

    population: int
    sample: int
    hits: int

    def __post_init__(self) -> None:
        check_sample(self.hits, self.sample, self.population)

    @property
    def is_partial(self) -> bool:
        return 0 < self.sample < self.population


def check_sample(hits: int, sample: int, population: int | None) -> None:
    check_count("hits", hits)
    check_count("sample", sample)
    if hits > sample:
        raise InvalidInput(
            f"hits ({hits:,}) is above sample ({sample:,}). Count hits within the sample.",
            code="hits-above-sample",
            values={"hits": int(hits), "sample": int(sample)},
        )
    if population is not None:
        check_count("population", population)
        if sample > population:
            raise InvalidInput(
                f"sample ({sample:,}) is above population ({population:,}). "
                "The population is every document that the sample was drawn from.",
                code="sample-above-population",
                values={"sample": int(sample), "population": int(population)},
            )


def check_count(name: str, value: int, least: int = 0) -> None:
    if not least <= value <= MAX_POPULATION or value != int(value):
        raise InvalidInput(f"{name} must be a whole number from {least} to {MAX_POPULATION:,}.")


def check_rate(name: str, value: float, *, zero: bool = False, one: bool = False) -> None:
    """Refuse anything but a fraction; `zero` and `one` say whether the ends are allowed."""
    if 0 < value < 1 or (zero and value == 0) or (one and value == 1):
        return
    span = f"{'at least' if zero else 'above'} 0 and {'at most' if one else 'below'} 1"
    hint = f" For {value:g}%, write {value / 100:.10g}." if 1 < value <= 100 else ""
    raise InvalidInput(f"{name} must be a fraction {span}.{hint}")


def as_written(value: float) -> Fraction:
    """The decimal that the user typed: 0.8 is 4/5, which the nearest float is not."""
    return Fraction(str(value))


@lru_cache(maxsize=64)
def tail_level(confidence: float, sides: Sides = "upper") -> float:
    """The chance of error, `a`, allowed to each limit that is stated."""
    check_rate("confidence", confidence)
    if not 0.5 <= confidence <= MAX_CONFIDENCE:
        raise InvalidInput(f"confidence must be from 0.5 to {MAX_CONFIDENCE}; 0.95 is customary.")
    if sides not in ("two", "upper", "lower"):
        raise InvalidInput("sides must be two, upper or lower.")
    return float((1 - as_written(confidence)) / (2 if sides == "two" else 1))


def confidence_per_attempt(confidence: float, attempts: int) -> float:
    """The level for each of `attempts` tries, so that all hold together at `confidence` (Bonferroni)."""
    tail_level(confidence)
    check_count("attempts", attempts, least=1)
    level = float(1 - (1 - as_written(confidence)) / attempts)
    if level > MAX_CONFIDENCE:
        raise InvalidInput(f"Each attempt would need a confidence above {MAX_CONFIDENCE}. Lower `attempts`.")
    return level
