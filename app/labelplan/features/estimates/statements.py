"""An estimate in words, with what could weaken it."""

from collections.abc import Iterator
from itertools import pairwise

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.certification import wording
from labelplan.certification.scopes import DisclosedScope, with_scope
from labelplan.features.corpora.lookup import chain_of
from labelplan.features.estimates.schemas import EstimateQuery, Prevalence
from labelplan.features.labels import ledger
from labelplan.features.reviews.scopes import changed_since
from labelplan.stats.inputs import as_written
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.samples import Draw, Sample


def statement(whole: Prevalence, population: int, query: EstimateQuery, scope: DisclosedScope | None) -> str:
    counts = {
        "two": f"{whole.count_low:,} to {whole.count_high:,}",
        "lower": f"{whole.count_low:,} or more",
        "upper": f"{whole.count_high:,} or fewer",
    }
    claim = (
        f"With {wording.given(query.confidence)} confidence, "
        f"{wording.limits(whole.low, whole.high, query.sides)} ({counts[query.sides]}) of the "
        f"{wording.documents(population)}{' in scope' if scope else ''} "
        "from which the sample was drawn are relevant"
    )
    if undecided := whole.unlabeled + whole.neutral:
        claim += f", whatever the {undecided:,} still undecided in the sample may turn out to be"
    return with_scope(f"{claim}, {wording.trusting_labels()}: this does not allow for reviewer error.", scope)


def scope_cautions(
    db: Session, review: Review, sample: Sample, population: int, scope: DisclosedScope | None
) -> Iterator[str]:
    if scope is None:
        return
    if uncovered := scope.documents - population:
        yield f"The sample says nothing of {wording.documents(uncovered)} in scope that its population lacks."
    if population < sample.population_size and changed_since(db, review, sample.created_at):
        yield "The scope changed after the draw. The limits hold only if the sample had no part in that."


def cautions(db: Session, corpus: Corpus, review: Review, sample: Sample, confidence: float) -> list[str]:
    found = []
    if sample.provenance["seed_chosen_by"] == "user":
        found.append("The user chose the seed, and could have worked out its sample beforehand.")
    if sample.corpus_version < corpus.version:
        found.append(
            "The corpus has changed since the draw. The limits are about the documents frozen then; "
            "`extends` takes in a new volume."
        )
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
        found.append(f"The sample has been enlarged since, to {wording.documents(chain[-1].size)}.")
    return found


def _rival_seeds(db: Session, sample: Sample) -> int:
    same = Sample.provenance["population_hash"].as_string() == sample.provenance["population_hash"]
    others = select(Sample.seed).where(Sample.corpus_id == sample.corpus_id, Sample.seed != sample.seed, same)
    return len(set(db.scalars(others)))


def _looks(db: Session, review: Review, chain: list[Sample]) -> int:
    """Extensions drawn when the sample before had a label. Each was a chance to stop on a lucky result.

    A new volume that joins at the old rate leaves nothing to choose, and is no such chance.
    """
    return sum(
        bool(ledger.labels_at_time(db, review, later.created_at).codes_of(earlier.ids).any())
        for earlier, later in pairwise(chain)
        if (draw := db.get_one(Draw, later.provenance["draw_id"])).size or draw.margin
    )
