"""What a running proof of 80% recall costs, and how often its limits are wrong, on labelled corpora.

python -m benchmarks.proof bill CORPUS.jsonl.gz... [--skip 0] [--documents 6000] [--tasks 8] [--live]
python -m benchmarks.proof coverage CORPUS.jsonl.gz... [--proofs 1000]

`bill` counts all labels, with flawless reviewers, with a fallible first pass, and after a vendor's coding.
Its peer is ASReview's default model stopped by QBCB (Lewis, Yang and Frieder, 2021) on a sample of 22
relevant documents, with reviewers who never err. Unless `--live`, the model is not retrained: the ranking
is the order of one flawless review. `--set NAME=VALUE` tries another value for a constant of the policy.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.stats import gmean

from benchmarks import review
from benchmarks.proof_simulation import Matter, Ranker
from labelplan.certification.proof import outlook, policy
from labelplan.certification.proof.remainder import remainder
from labelplan.features.corpora.snapshot import MAX_CHARACTERS
from labelplan_worker.ml.ranking.label_errors import out_of_fold_margins
from labelplan_worker.ml.ranking.model import fit
from labelplan_worker.ml.ranking.store import Store
from tests.support.ranking import store_of

QBCB_SAMPLE, QBCB_STOP = 22, 21
VENDOR_RECALL, VENDOR_FALSE_HITS = 0.9, 0.02


class Task:
    def __init__(self, name: str, truth: np.ndarray, store: Store) -> None:
        self.name = name
        self.truth = truth
        self.store = store
        self.start = np.array([truth.argmax(), truth.argmin()])

    def rank(self, rows: np.ndarray, relevant: np.ndarray) -> np.ndarray:
        return fit(self.store, rows, relevant).score_all(self.store)

    def reading_order(self, rank: review.Ranker) -> np.ndarray:
        """Returns all rows as a flawless review reads them. The model learns until 95% are found."""
        read = self.start
        while True:
            order = np.argsort(-rank(read, self.truth[read]), kind="stable")
            unread = order[~np.isin(order, read)]
            if self.truth[read].sum() >= 0.95 * self.truth.sum():
                return np.append(read, unread)
            read = np.append(read, unread[: max(10, len(read) // 6)])

    def frozen(self) -> Ranker:
        order = self.reading_order(self.rank)
        unread = -np.argsort(order).astype(float)
        read = order[: np.searchsorted(self.truth[order].cumsum(), 0.95 * self.truth.sum()) + 100]
        # The order of reading would flatter checks less than a model does that has seen the whole review.
        labeled = self._held_out(read, self.truth[read])
        return lambda matter, _: np.where(matter.labeled, labeled, unread)

    def live(self, matter: Matter, kind: str) -> np.ndarray:
        rows = np.flatnonzero(matter.labeled)
        return (self._held_out if kind in ("check", "confirm") else self.rank)(rows, matter.produced[rows])

    def _held_out(self, rows: np.ndarray, relevant: np.ndarray) -> np.ndarray:
        scores = self.rank(rows, relevant)
        scores[rows] = out_of_fold_margins(self.store, rows, relevant, np.ones(len(rows)))
        return scores

    def peer_bill(self, rank: review.Ranker) -> float:
        relevant, rng, bills = self.truth[self.reading_order(rank)], np.random.default_rng(0), []
        for _ in range(300):
            depths = rng.permutation(len(relevant))
            sample = depths[: np.flatnonzero(relevant[depths])[QBCB_SAMPLE - 1] + 1]
            stop = np.sort(sample[relevant[sample]])[QBCB_STOP - 1]
            bills.append(stop + 1 + (sample > stop).sum())
        return float(np.mean(bills))

    def begin(self, ranker: Ranker, seed: int, mode: str) -> Matter:
        matter = Matter(self.truth, ranker, seed, fallible=mode != "flawless")
        if mode == "vendor":
            chances = np.where(self.truth, VENDOR_RECALL, VENDOR_FALSE_HITS)
            matter.first_pass_codes = matter.rng.random(len(chances)) < chances
            matter.label(np.arange(len(chances)), final=False)
            matter.spent.clear()
        else:
            matter.label(self.start, final=True)
        return matter


def corpora(arguments: argparse.Namespace) -> Iterator[tuple[list[str], list[Task]]]:
    for path in arguments.corpora:
        documents = review.read_corpus(path, arguments.skip, arguments.documents)
        texts = [each["text"] for each in documents]
        store = store_of([text[:MAX_CHARACTERS] for text in texts])
        labels = review.tasks(documents, arguments.tasks, arguments.fewest, 0.15)
        yield texts, [Task(f"{path.name:26}{label[:32]:34}", truth, store) for label, truth in labels]


def forecast_errors(matter: Matter) -> list[tuple[bool, float, bool]]:
    """Proves it. Returns for each step whether rounds had begun, the forecast's factor, and if it held."""
    forecasts = []

    def note(now: outlook.Outlook) -> None:
        forecasts.append((bool(matter.rounds), matter.spent["labels"], remainder(now, policy.USUAL_PRICE)))

    total = matter.prove(note).spent["labels"]
    return [
        (in_rounds, left.expected / (total - spent), left.low <= total - spent <= left.high)
        for in_rounds, spent, left in forecasts
    ]


def bill(arguments: argparse.Namespace) -> None:
    results, forecasts = defaultdict(list), []
    for texts, tasks in corpora(arguments):
        peer = review.peer(texts)
        for task in tasks:
            theirs, ranker = task.peer_bill(peer), task.live if arguments.live else task.frozen()
            for mode in ("flawless", "fallible", "vendor"):
                matters = [task.begin(ranker, seed, mode) for seed in range(arguments.repeats)]
                forecasts += [each for matter in matters for each in forecast_errors(matter)]
                spent = np.array([[m.spent[key] for key in ("labels", "final", "batches")] for m in matters])
                labels, final, batches = spent.T
                results[mode].append((labels.mean() / theirs, (final / labels).mean(), batches.mean()))
            ratios = "".join(f"{each[-1][0]:6.2f}" for each in results.values())
            print(f"{task.name}{task.truth.sum():5} relevant, peer {theirs:5.0f}{ratios}", flush=True)
    for mode, rows in results.items():
        ratios, final, batches = np.array(rows).T
        print(
            f"{mode}: {gmean(ratios):.3f} of the peer's labels, at worst {ratios.max():.2f}; "
            f"{final.mean():.0%} final, in {batches.mean():.0f} batches"
        )
    in_rounds, factors, held = np.array(forecasts).T
    for name, steps in (("before the rounds", in_rounds == 0), ("during them", in_rounds == 1)):
        error = np.exp(np.median(np.abs(np.log(factors[steps]))))
        print(f"forecast {name}: off by a median factor of {error:.2f}; {held[steps].mean():.0%} in range")


def is_ever_wrong(task: Task, ranker: Ranker, seed: int) -> bool:
    """A quarter of the relevant documents look like any other, and the user recodes after every round."""
    rng = np.random.default_rng([seed, 1])
    truth = task.truth.copy()
    truth[rng.choice(np.flatnonzero(~truth), truth.sum() // 3, replace=False)] = True
    matter = Matter(truth, ranker, seed, fallible=True)
    matter.label(task.start, final=True)
    while True:
        position = matter.position()
        precision = truth[matter.produced].mean()
        if position.bound.recall > matter.recall or position.bound.precision > precision:
            return True
        if position.is_proved:
            return False
        if matter.take_step(outlook.Outlook(position)) == "round":
            for side in (matter.produced.copy(), ~matter.produced):
                rows = np.flatnonzero(side & ~matter.final)
                recoded = rng.permutation(rows)[:2]
                matter.produced[recoded] ^= True
                matter.labeled[recoded] = True


def coverage(arguments: argparse.Namespace) -> None:
    ranked = [(task, task.frozen()) for _, tasks in corpora(arguments) for task in tasks]
    wrong = sum(is_ever_wrong(*ranked[seed % len(ranked)], seed) for seed in range(arguments.proofs))
    print(f"A limit was ever above the truth in {wrong} of {arguments.proofs} proofs, on {len(ranked)} tasks")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["bill", "coverage"])
    parser.add_argument("corpora", type=Path, nargs="+", help="shuffled JSON Lines with `text` and `labels`")
    numbers = {"skip": 0, "documents": 6000, "tasks": 8, "fewest": 40, "repeats": 3, "proofs": 1000}
    for name, default in numbers.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--live", action="store_true")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    arguments = parser.parse_args()
    for name, value in (each.split("=") for each in arguments.set):
        module = policy if hasattr(policy, name) else outlook
        setattr(module, name, type(getattr(module, name))(value))
    {"bill": bill, "coverage": coverage}[arguments.what](arguments)


if __name__ == "__main__":
    main()
