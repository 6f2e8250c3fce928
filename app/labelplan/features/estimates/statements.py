"""An estimate in words, with what could weaken it."""

from itertools import pairwise

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.certification import wording
from labelplan.features.corpora.lookup import chain_of
from labelplan.features.estimates.schemas import EstimateQuery, Prevalence
from labelplan.features.labels import ledger
from labelplan.stats.inputs import as_written
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.samples import Sample


def statement(whole: Prevalence, sample: Sample, query: EstimateQuery) -> str:
    counts = {
        "two": f"{whole.count_low:,} to {whole.count_high:,}",
        "lower": f"{whole.count_low:,} or more",
        "upper": f"{whole.count_high:,} or fewer",
    }
    claim = (
        f"With {wording.given(query.confidence)} confidence, "
        f"{wording.limits(whole.low, whole.high, query.sides)} ({counts[query.sides]}) of the "
        f"{wording.documents(sample.population_size)} from which the sample was drawn are relevant"
    )
    if undecided := whole.unlabeled + whole.neutral:
        claim += f", whatever the {undecided:,} still undecided in the sample may turn out to be"
    return f"{claim}, {wording.trusting_labels()}: this does not allow for reviewer error."


def cautions(db: Session, corpus: Corpus, review: Review, sample: Sample, confidence: float) -> list[str]:
    found = []
    if sample.provenance["seed_chosen_by"] == "user":
        found.append("The user chose the seed, and could have worked out its sample beforehand.")
    if sample.corpus_version < corpus.version:
        found.append("The corpus has changed since the draw. The limits are about the documents frozen then.")
    if sample.provenance["population"]:
        found.append("The sample was drawn from a part of the corpus, and says nothing of the rest.")
    if rivals := _rival_seeds(db, sample):
        found.append(
            f"Other samples were drawn from the same documents: {rivals:,}. The confidence holds only if "
            "this one was not picked for its result."
        )
    chain = chain_of(db, sample)
    if looks := _looks(db, review, [each for each in chain if each.size <= sample.size]):
        left = max(float(1 - (looks + 1) * (1 - as_written(confidence))), 0.0)
        found.append(
            "The sample was enlarged after some of its labels were known. If they played a part in that, "
            f"only {wording.given(left)} confidence is assured."
        )
    if chain[-1].id != sample.id:
        found.append(f"The sample has been enlarged since, to {chain[-1].id}.")
    return found


def _rival_seeds(db: Session, sample: Sample) -> int:
    same = Sample.provenance["population_hash"].as_string() == sample.provenance["population_hash"]
    others = select(Sample.seed).where(Sample.corpus_id == sample.corpus_id, Sample.seed != sample.seed, same)
    return len(set(db.scalars(others)))


def _looks(db: Session, review: Review, chain: list[Sample]) -> int:
    """Extensions drawn when the sample before had a label. Each was a chance to stop on a lucky result."""
    return sum(
        bool(ledger.labels_at_time(db, review, later.created_at).codes_of(earlier.ids).any())
        for earlier, later in pairwise(chain)
    )
