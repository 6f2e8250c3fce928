"""A validation's method and limits, for a reader who has only the report."""

from collections.abc import Iterator

from labelplan.certification.validation.protocol import commitment_text
from labelplan.certification.validation.report import ReportExplanation, Step
from labelplan.certification.validation.schemas import ValidationResponse
from labelplan.certification.wording import given
from labelplan.stats.hypergeometric import upper_limit
from labelplan.stats.inputs import tail_level

_DESIGNS = {
    "elusion": (
        "A simple random sample was drawn from the discard pile: every document that the review had not "
        "coded relevant, whether read or not, with text or without. The most relevant documents that the "
        "pile can hold is the largest K for which a sample with so few hits has a hypergeometric probability "
        "of at least {a}. The bound is found / (found + K); the sample's own hits count as missed."
    ),
    "sequential": (
        "The discard pile, every document that the review had not coded relevant, was put in random order "
        "and read from the top; only labels before the first gap count. After n of its N documents with x "
        "hits, it can hold the largest K for which M(K) = (N + 1) / ((n + 1) K) × "
        "(1 − H(x; N + 1, K, n + 1)) / h(x; N, K, n) is below 1 / {a}, where H and h are the hypergeometric "
        "distribution and mass functions. M is a test supermartingale, so the limit holds whenever reading "
        "stops. The bound is found / (found + K), at the first n that proves the target or rules it out."
    ),
    "two_sided": (
        "Simple random samples were drawn from the documents coded relevant (produced) and from all the "
        "others (discarded), and shuffled together."
    ),
    "blind": (
        "Simple random samples were drawn from the documents coded relevant (produced), coded not relevant "
        "(rejected) and neither (unreviewed), and shuffled together."
    ),
}
_BOTH_SIDES = {
    "exact": (
        "At most one stratum was not read in full. The bound follows from its exact hypergeometric limit, at "
        "a chance of error of {a}."
    ),
    "buehler": (
        "The bound is the lowest recall of any population under which a sample as favourable as this one, by "
        "a statistic fixed beforehand, has a probability of at least 98% of {a}. The other 2% of that chance "
        "of error goes to exact limits that confine the populations to be tried. labelplan's manual derives "
        "it under Formulas."
    ),
    "two-sample": (
        "The chance of error is {a}. A fifth of it goes to a lower limit A on the relevant documents among "
        "the produced, and the rest to an upper limit B on those among the others, by the stratified bounds "
        "that labelplan's manual derives under Formulas. The bound on recall is A / (A + B)."
    ),
}
_PRECISION = (
    "The limit on precision comes from the sample of the produced documents alone, at the same chance of "
    "error. A pass needs every target, so a review that misses one passes with no more than that chance."
)
_STRATIFIED_ELUSION = (
    "The discard pile is every document that the review had not coded relevant. The most relevant documents "
    "that it can hold, K, is the stratified bound that labelplan's manual derives under Formulas, at a "
    "chance of error of {a}. The bound is found / (found + K); the sample's own hits count as missed."
)
_GROUPS = (
    "Each side was parted into groups, and a simple random sample was drawn from each, in proportion to its "
    "size. A group's limits use its own samples alone. Each holds on its own, so among many one may well be "
    "wrong."
)
_SECOND_LOOK = (
    "As declared at the draw, each document whose label showed a mistake of the review was read again, and "
    "the second label always counts. That removes false hits, but is another chance to overlook a true one."
)
_SENSITIVITY = (
    "The validators recognise as relevant at least {s} of the documents that the review missed, and are "
    "otherwise right. That share was declared, not measured. A bound r from their labels is stated as "
    "r / (r + (1 − r) / {s})."
)
_BLIND_BY_FIRST_RULES = (
    "Simple random samples were drawn from the documents coded relevant (produced), coded not relevant "
    "(rejected) and neither (unreviewed), and shuffled together. The chance of error is {a}. A fifth of "
    "it goes to an exact lower limit A on the relevant documents among the produced, and the rest to an "
    "upper limit B on those among the other two strata; a side that is read in full leaves all of it to "
    "the other. B is the stratified bound that labelplan's manual derives under Formulas, in a form "
    "chosen from the sizes alone, never from the labels. The bound on recall is A / (A + B)."
)
_NOTHING_READ = (
    "No document had to be read: the discard pile is so small that recall reaches the target even if all of "
    "it is relevant. The bound and the estimate count all of it as missed."
)
_LABELS = (
    "The review's own codes are not reused: every document counted was labelled again. A neutral label, such "
    "as a technical fault, counts against the claim. The first verdict is final, and a label that shows "
    "a mistake of the review cannot be taken back in a sequential draw, or once the labels rule out a pass."
)
_FOUND_IS_TRUSTED = (
    "Every document that the review coded relevant is taken to be relevant. This design does not check that, "
    "and coding other documents relevant raises the bound. The blind design does check it."
)
_READERS_ARE_BLIND = (
    "The readers did not know a document's stratum. The service shows none before the verdict, but the "
    "review's own coding, here and on the review platform, tells it to anyone with access."
)
_READERS_ARE_NOT_TOLD = (
    "The readers did not know how the review had coded a document. The list of documents to read does not "
    "show it, but the service and the review platform tell it to anyone with access."
)
_LABELS_ARE_RIGHT = (
    "The validation's labels are right, and were made by reading each document afresh. The bound covers the "
    "luck of the draw, not reviewer error: a relevant document labelled not relevant raises it."
)
_ASSUMPTIONS = [
    "The corpus holds all the documents in question, and each ID still means the document that it meant at "
    "the draw. Nothing is claimed about documents that were never imported.",
    "No other draw is being kept from the reader. Attempts are counted for each review, with the failed "
    "draws of any other that produced nearly the same documents. A new upload of the corpus, another account "
    "or a restored backup starts a new count, and this report lists only those that the service can see.",
    "Whoever runs the service has not altered it or its database. The report is not signed. A commitment "
    "that was handed over before the documents were read shows that this draw was not picked from several "
    "by its labels.",
]


def explain(validation: ValidationResponse) -> ReportExplanation:
    a = f"{float(validation.error):.6g}"
    attempts = (
        f"The review's first validation declared {validation.attempts} "
        f"{'attempt' if validation.attempts == 1 else 'attempts'} at {given(validation.declared_confidence)} "
        f"confidence, which allows each a chance of error of {a}. This is draw {validation.attempt}. Every "
        "draw counts, finished or not, and one past those declared cannot pass."
    )
    readers = {"blind": _READERS_ARE_BLIND, "two_sided": _READERS_ARE_NOT_TOLD}
    sensitivity = _SENSITIVITY.format(s=given(validation.sensitivity))
    return ReportExplanation(
        meaning=(
            "Recall is the share of the relevant documents in the frozen population that the review had "
            "coded relevant at the draw. Whatever that share is, the probability that this procedure states "
            "a bound above it, in any of the review's attempts so far, is at most "
            f"{1 - validation.confidence:.6g}. That probability belongs to the random draw; it is not the "
            "probability that this one bound is wrong. A failure means that the target was not proved, not "
            "that it was missed."
        ),
        method=[*(each.format(a=a) for each in _method(validation)), attempts, _LABELS],
        assumptions=[
            readers.get(validation.design, _FOUND_IS_TRUSTED),
            _LABELS_ARE_RIGHT if validation.sensitivity == 1 else sensitivity,
            *_ASSUMPTIONS,
        ],
        redo=list(_redo(validation, a)),
    )


def _method(validation: ValidationResponse) -> Iterator[str]:
    verdict = validation.verdict
    if verdict and not verdict.sample and validation.outcome != "abandoned":
        yield _NOTHING_READ
    elif validation.design == "blind" and validation.rules == 1:
        yield _BLIND_BY_FIRST_RULES
    elif validation.design == "elusion" and validation.stratify_by:
        yield _STRATIFIED_ELUSION
    else:
        yield _DESIGNS[validation.design]
    if validation.stratify_by:
        yield _GROUPS
    if verdict and verdict.precision:
        yield _BOTH_SIDES[verdict.recall.method]
        yield _PRECISION
    if validation.second_look:
        yield _SECOND_LOOK


def _redo(validation: ValidationResponse, a: str) -> Iterator[Step]:
    if validation.nonce is None:
        yield Step(text="The nonce would tell the strata apart, so it is withheld until the verdict.")
        return
    prefix = f"{validation.nonce}:{validation.seed}"
    sampled = [each for each in validation.strata if each.size]
    yield Step(
        text=(
            "Put each stratum's IDs in a UTF-8 file without a byte-order mark, each followed by a line feed. "
            "Compare the hashes with the report's."
        ),
        command="\n".join(f"LC_ALL=C sort {each.name}.txt | sha256sum" for each in validation.strata),
    )
    if sampled:
        yield Step(
            text="Take the IDs with the smallest SHA-256 of the text NONCE:SEED:ID.",
            command="\n".join(
                f"{_sorting(prefix, each.size)} < {each.name}.txt > {each.name}.drawn" for each in sampled
            ),
        )
    if validation.is_shuffled and sampled:
        files = " ".join(f"{each.name}.drawn" for each in sampled)
        yield Step(
            text="Shuffle them together by the SHA-256 of order:NONCE:SEED:ID.",
            command=f"cat {files} | {_sorting(f'order:{prefix}', validation.size)} > all.drawn",
        )
    yield Step(
        text="Compare the commitment with the one that was handed over at the draw.",
        command=f"printf %s '{commitment_text(validation, validation.nonce)}' | sha256sum",
    )
    verdict = validation.verdict
    if verdict and verdict.sample and validation.design == "elusion" and not validation.stratify_by:
        pile = verdict.counts[1].count()
        # Before the allowance for sensitivity.
        most = upper_limit(pile.hits, pile.population, pile.sample, tail_level(validation.level))
        yield Step(
            text=(
                f"Check the limit on the missed documents in a spreadsheet. This is at least {a}; with "
                f"{most + 1} in place of {most} it is less, or impossible."
            ),
            command=f"=HYPGEOM.DIST({pile.hits}, {pile.sample}, {most}, {pile.population}, TRUE)",
        )


def _sorting(prefix: str, count: int) -> str:
    return (
        'python3 -c "import sys, hashlib; sys.stdout.buffer.writelines(sorted(sys.stdin.buffer, '
        f"key=lambda line: hashlib.sha256(b'{prefix}:' + line[:-1]).digest())[:{count}])\""
    )
