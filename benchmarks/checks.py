"""The share of first-pass errors that `check` batches find, over HTTP, with reviewers who err.

python -m benchmarks.checks CORPUS.jsonl.gz... [--skip 0] [--documents 6000] [--tasks 3]

Five simulated reviewers code `find` batches until they have read three times the relevant documents. Then a
tenth of their labels is checked, in five batches. The rival checks the labels that the review's own scores,
which trained on them, most disagree with.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.review import read_corpus, tasks
from tests.support.api import Api
from tests.support.inprocess import running_service

MISS_RATES = np.array([0.1, 0.12, 0.15, 0.18, 0.35])
FALSE_HIT_RATES = np.array([0.01, 0.01, 0.015, 0.02, 0.05])


def batch(api: Api, review: str, size: int, goal: str) -> np.ndarray:
    selection = api.run(f"/v1/reviews/{review}/batches", json={"size": size, "goal": goal, "seed": 0})
    return np.array(api.ok("GET", selection["ids_url"])["ids"], int)


def first_pass(api: Api, review: str, truth: np.ndarray, rng: np.random.Generator) -> dict[int, bool]:
    api.label(review, {str(truth.argmax()): True}, final=True)
    codes = {}
    for _ in range(10):
        rows = batch(api, review, int(0.3 * truth.sum()), "find")
        readers = rng.integers(len(MISS_RATES), size=len(rows))
        errs = rng.random(len(rows)) < np.where(truth[rows], MISS_RATES[readers], FALSE_HIT_RATES[readers])
        codes |= dict(zip(rows.tolist(), (truth[rows] != errs).tolist(), strict=True))
        for reader in np.unique(readers):
            own = rows[readers == reader].tolist()
            api.label(review, {str(row): codes[row] for row in own}, reviewer=f"reader {reader}")
    return codes


def shares_found(api: Api, corpus: str, truth: np.ndarray) -> list[float]:
    """Returns the rival's share of the errors and ours."""
    review = api.review(corpus)
    codes = first_pass(api, review, truth, np.random.default_rng(0))
    wrong = [row for row, code in codes.items() if code != truth[row]]
    size = len(codes) // 50
    api.run(f"/v1/reviews/{review}/scores")
    scores = api.ok("GET", f"/v1/reviews/{review}/scores")["scores"]
    by_row = {int(each["id"]): each["score"] for each in scores}
    rival = sorted(codes, key=lambda row: -abs(codes[row] - by_row[row]))[: 5 * size]
    checked = []
    for _ in range(5):
        rows = batch(api, review, size, "check").tolist()
        api.label(review, {str(row): bool(truth[row]) for row in rows}, final=True)
        checked += rows
    return [float(np.isin(wrong, rows).mean()) for rows in (rival, checked)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--documents", type=int, default=6000)
    parser.add_argument("--tasks", type=int, default=3)
    args = parser.parse_args()
    results = []
    with (
        tempfile.TemporaryDirectory() as data,
        running_service(Path(data)) as service,
        service.client() as api,
    ):
        for path in args.corpora:
            documents = read_corpus(path, args.skip, args.documents)
            corpus = api.corpus(
                [{"id": str(row), "text": each["text"]} for row, each in enumerate(documents)]
            )
            for label, truth in tasks(documents, args.tasks, 80, 0.3):
                results.append(shares_found(api, corpus, truth))
                print(
                    f"{path.name:28} {label[:32]:32} rival {results[-1][0]:.2f} checks {results[-1][1]:.2f}"
                )
    rival, ours = np.mean(results, axis=0)
    print(f"{len(results)} tasks: the rival finds {rival:.0%} of the errors, and checks find {ours:.0%}")


if __name__ == "__main__":
    main()
