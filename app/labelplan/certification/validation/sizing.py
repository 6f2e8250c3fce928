"""How many documents to draw, and what that many can prove."""

from collections.abc import Mapping, Sequence

from labelplan.certification.validation.protocol import PlannedStratum, StratumName, ValidationTerms
from labelplan.certification.validation.verdicts import bound
from labelplan.errors import InvalidInput
from labelplan.kit.schemas import ResponseModel
from labelplan.stats import Count, failing_missed, hypergeometric, recall_plan, sequential_size
from labelplan.stats.search import last_holding

Sizes = dict[StratumName, int]
BLIND_SIZES: Sizes = {"produced": 500, "rejected": 500, "unreviewed": 2000}


class Prospects(ResponseModel):
    """What a sample of this size can do, known before it is drawn."""

    best_low: float
    """The bound if the sample shows no error at all."""
    can_pass: bool
    """False if even that would not reach the target, or if the declared attempts are used up."""
    max_hits: int | None = None
    """Elusion: the most relevant documents that the sample may hold and still prove the target."""
    power: float | None = None
    """Elusion: the chance of proving the target if true recall is `expected_recall`."""
    fewest_labels: int | None = None
    """Sequential: the labels that prove the target if none of them is relevant."""


def sizes_of(
    terms: ValidationTerms,
    populations: Mapping[StratumName, int],
    size: int | None,
    expected_recall: float,
    power: float,
) -> Sizes:
    """The size to draw from each stratum."""
    found, total = populations["produced"], sum(populations.values())
    if not found:
        raise InvalidInput("The review has coded no document relevant, so it has no recall to validate.")
    available = total if terms.design == "blind" else total - found
    if size is not None and size > available:
        raise InvalidInput(f"size: {size:,} is more than the {available:,} documents there are to draw from.")
    if terms.design == "blind":
        return _blind_sizes(populations, size)
    if size is None and terms.design == "elusion":
        target, level = terms.target_recall, terms.level
        size = recall_plan(found, available, target, expected_recall, power=power, confidence=level).size
    return {"produced": 0, "discarded": available if size is None else size}


def _blind_sizes(populations: Mapping[StratumName, int], size: int | None) -> Sizes:
    """A given size is parted as the usual one is. What a small stratum cannot take goes to the others."""
    if size is None:
        return {name: min(usual, populations[name]) for name, usual in BLIND_SIZES.items()}
    waiting = [name for name in BLIND_SIZES if populations[name]]
    if size < len(waiting):
        raise InvalidInput(f"size: a blind sample needs a document from each of its {len(waiting)} strata.")
    sizes = dict.fromkeys(BLIND_SIZES, 0)
    waiting.sort(key=lambda name: populations[name] / BLIND_SIZES[name])
    while waiting:
        weight, name = sum(BLIND_SIZES[each] for each in waiting), waiting.pop(0)
        room = sum(populations[each] for each in waiting)
        share = min(max(round(size * BLIND_SIZES[name] / weight), 1, size - room), size - len(waiting))
        sizes[name] = min(share, populations[name])
        size -= sizes[name]
    return sizes


def prospects(terms: ValidationTerms, strata: Sequence[PlannedStratum], expected_recall: float) -> Prospects:
    flawless = [Count(each.population, each.size, each.size * (each.name == "produced")) for each in strata]
    best = bound(terms, flawless)
    found, pile = strata[0].population, flawless[-1]
    provable = best.proves(terms.target_recall)
    outlook = Prospects(best_low=best.low, can_pass=provable and terms.is_declared)
    if provable and terms.design == "sequential":
        unread = Count(pile.population, 0, 0)
        outlook.fewest_labels = sequential_size(found, unread, terms.target_recall, confidence=terms.level)
    if provable and terms.design == "elusion" and pile.sample:

        def slack(hits: int) -> float:
            recall = bound(terms, [flawless[0], Count(pile.population, pile.sample, hits)])
            return failing_missed(found, terms.target_recall) - recall.missed_high - 0.5

        guess = pile.sample * failing_missed(found, terms.target_recall) / max(pile.population, 1)
        outlook.max_hits = last_holding(slack, 0, pile.sample, guess, guess**0.5)
        missed = min(round(found * (1 - expected_recall) / expected_recall), pile.population)
        outlook.power = hypergeometric.cdf(outlook.max_hits, pile.population, missed, pile.sample)
    return outlook
