"""A population's conditions in words."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from labelplan.certification.wording import documents
from labelplan.features.corpora.schemas import Population
from labelplan.tables.reviews import Review

_MOST_LISTED = 10


def in_words(db: Session, population: Population) -> str:
    parts = [f"{name} is {_either(values)}" for name, values in population.where.items()]
    parts += [f"{name} is not only {_either(values)}" for name, values in population.exclude_where.items()]
    for name, dates in population.dates.items():
        ends = [f"{word} {day}" for word, day in (("from", dates.start), ("to", dates.end)) if day]
        parts.append(f"{name} is {' '.join(ends)}{', or missing' * (dates.undated == 'include')}")
    for review_id, words in population.coded.items():
        position = population.ledger_positions.get(review_id)
        then = "" if position is None else f" at its ledger position {position:,}"
        parts.append(f"{_either(words)} in the review “{db.get_one(Review, review_id).name}”{then}")
    if population.imports is not None:
        parts.append(f"added by {_either(population.imports)}")
    if population.ids is not None:
        parts.append(f"on a list of {documents(len(set(population.ids)))}")
    if population.exclude_ids:
        parts.append(f"not on a list of {documents(len(set(population.exclude_ids)))}")
    if results := [*population.exclude_selections, *population.exclude_samples]:
        parts.append(f"not in {_either(results)}")
    return "; ".join(parts) or "the whole corpus"


def _either(values: Sequence[str]) -> str:
    listed = [value[:200] or "blank" for value in values[:_MOST_LISTED]]
    if len(values) > _MOST_LISTED:
        listed.append(f"{len(values) - _MOST_LISTED:,} more")
    return " or ".join(listed) or "none"
