"""The log of draws, which gives a seed to one sample only."""

from sqlalchemy import select

from labelplan.core.call import Call
from labelplan.errors import Conflict
from labelplan.features.samples.schemas import DrawResponse
from labelplan.kit.schemas import seed_or_fresh
from labelplan.tables.base import lock
from labelplan.tables.corpora import Corpus
from labelplan.tables.jobs import OPEN, Job
from labelplan.tables.samples import Draw, Sample


def reserve_seed(call: Call, corpus: Corpus, seed: int | None, extended: Sample | None) -> int:
    """Holds the corpus until the commit, so that two requests cannot both take one seed."""
    lock(call.db, corpus)
    live = Job.status.in_((*OPEN, "succeeded"))
    draws = call.db.execute(
        select(Draw.seed, Job.status, Job.result_url).join(Job).where(Draw.corpus_id == corpus.id, live)
    ).all()
    if extended:
        if sum(draw.seed == extended.seed for draw in draws) > len(extended.stages):
            raise Conflict("extends: another request is enlarging that sample. Wait for its job to end.")
        return extended.seed
    used = {draw.seed: draw.result_url for draw in draws}
    if seed in used:
        holder = (used[seed] or "a sample that is being drawn").rpartition("/")[2]
        raise Conflict(
            f"seed: this corpus has used {seed} already, for {holder}, and it would draw the same documents "
            "again. Leave `seed` out, or name that sample in `extends` to enlarge it."
        )
    while (chosen := seed_or_fresh(seed)) in used:
        pass
    return chosen


def describe(call: Call, draw: Draw) -> DrawResponse:
    job = call.get(Job, draw.job_id)
    logged = {name: getattr(draw, name) for name in DrawResponse.model_fields if hasattr(draw, name)}
    return DrawResponse(**logged, status=job.status, sample_url=job.result_url)
