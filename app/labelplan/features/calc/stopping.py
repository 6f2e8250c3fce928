"""Whether a review may stop now."""

from typing import Annotated, Literal

from pydantic import Field

from labelplan import stats
from labelplan.certification import wording
from labelplan.errors import InvalidInput
from labelplan.features.calc.schemas import Claim, Question, SampleCount, Whole
from labelplan.kit.schemas import Number, OpenRate, example

_MAX_SEQUENTIAL_SAMPLE = 1_000_000


class SequentialStopping(Question):
    """Freeze the discard pile, read it in random order, and ask as often as you like."""

    model_config = example(
        {
            "method": "sequential",
            "target": 0.75,
            "found": 8_000,
            "discarded": {"population": 900_000, "sample": 1_500, "hits": 0},
        }
    )

    method: Literal["sequential"]
    target: OpenRate
    found: Whole
    discarded: SampleCount
    """What has been read so far, with no document of the random order skipped."""


class QbcbStopping(Question):
    """Draw relevant documents at random beforehand, keep them secret, and count those the review meets."""

    model_config = example({"method": "qbcb", "target": 0.8, "positives": 30, "met": 26})

    method: Literal["qbcb"]
    target: OpenRate
    positives: Annotated[int, Field(ge=0, le=10**6), Number]
    """The relevant documents in the random sample."""
    met: Whole = 0
    """How many of them the review has come upon by itself."""


StoppingRequest = Annotated[SequentialStopping | QbcbStopping, Field(discriminator="method")]


class StoppingResponse(Claim):
    stop: bool
    """Whether the target is proved."""
    stop_at: int | None
    """`sequential`: the sample that proves it if no more hits come; null if none can. `qbcb`: the `met`."""
    remaining: int | None
    estimate: float
    low: float | None
    """The lower limit on recall. `qbcb` proves the target alone, so it is null until then."""


def stopping(request: StoppingRequest) -> StoppingResponse:
    return _sequential(request) if isinstance(request, SequentialStopping) else _qbcb(request)


def _sequential(request: SequentialStopping) -> StoppingResponse:
    drawn, level, target = request.discarded.count(), request.confidence, wording.given(request.target)
    if drawn.sample > _MAX_SEQUENTIAL_SAMPLE:
        raise InvalidInput(f"discarded.sample may be {_MAX_SEQUENTIAL_SAMPLE:,} at most.")
    result = stats.sequential_recall(request.found, drawn, confidence=level)
    size = stats.sequential_size(request.found, drawn, request.target, confidence=level)
    if stop := result.proves(request.target):
        outlook = f"which proves the target of {target}"
    elif not request.found:
        outlook = "since the review has found no relevant document"
    elif size is None:
        outlook = f"and the hits already seen put the target of {target} out of reach"
    else:
        draws = wording.counted(size - drawn.sample, "more draw")
        outlook = f"and {draws} without a hit would prove the target of {target}"
    return StoppingResponse(
        stop=stop,
        stop_at=size,
        remaining=None if size is None else size - drawn.sample,
        estimate=result.estimate,
        low=result.low,
        method="sequential",
        sides="lower",
        guarantee="conservative",
        confidence=level,
        statement=f"With {wording.given(level)} confidence, however often the count was checked, recall is "
        f"at least {wording.at_least(result.low)}, {outlook}, taking the sample's labels as correct.",
    )


def _qbcb(request: QbcbStopping) -> StoppingResponse:
    positives, level = request.positives, request.confidence
    if request.met > positives:
        raise InvalidInput(
            f"met ({request.met:,}) is above positives ({positives:,}). Count only sampled ones.",
            code="hits-above-sample",
            field="met",
            values={"hits": request.met, "sample": positives},
        )
    needed = stats.qbcb_stop(positives, request.target, confidence=level)
    claim = f"recall is at least {wording.given(request.target)} with {wording.given(level)} confidence"
    if needed is None:
        fewest = stats.qbcb_fewest_positives(request.target, confidence=level)
        raise InvalidInput(
            f"positives: this must be at least {fewest:,} to show that {claim}. Sample further."
        )
    stop = request.met >= needed
    return StoppingResponse(
        stop=stop,
        stop_at=needed,
        remaining=max(needed - request.met, 0),
        estimate=request.met / positives,
        low=request.target if stop else None,
        method="qbcb",
        sides="lower",
        guarantee="exact",
        confidence=level,
        statement=f"{'Since' if stop else 'Once'} the review has met {max(needed, request.met):,} of the "
        f"{positives:,} sampled relevant documents, {claim}, provided that the sample did not steer "
        "the review, and taking its labels as correct.",
    )
