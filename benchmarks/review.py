"""Documents read to reach 80% and 90% recall with `find` batches, against ASReview's default model.

python -m benchmarks.review CORPUS.jsonl.gz... [--skip 0] [--documents 6000] [--tasks 8]

The peer is ASReview 3's default, put together from the scikit-learn parts that it uses: sublinear TF-IDF of
words and pairs, a linear SVM with C = 0.11, and positives that weigh 9.8 times the negatives in all.
"""

import argparse
import gzip
import json
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.stats import gmean
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from labelplan.features.corpora.snapshot import MAX_CHARACTERS
from labelplan_worker.ml.ranking.config import CONFIG, Config
from labelplan_worker.ml.ranking.model import fit
from tests.support.ranking import store_of

RECALLS = (0.8, 0.9)
FEWEST_RELEVANT = 30

Ranker = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Takes the rows read and which of them are relevant, and scores every row."""


def read_corpus(path: Path, skip: int, count: int) -> list[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, skip, skip + count)]


def tasks(
    documents: list[dict], count: int, rarest: int, commonest: float
) -> Iterator[tuple[str, np.ndarray]]:
    """Labels evenly spaced by frequency, each with the documents that have it."""
    frequent = Counter(label for each in documents for label in each["labels"]).most_common()
    labels = [label for label, n in frequent if rarest <= n < commonest * len(documents)]
    for place in np.linspace(0, len(labels) - 1, min(count, len(labels))).round().astype(int):
        yield labels[place], np.array([labels[place] in each["labels"] for each in documents])


def ours(texts: list[str], config: Config = CONFIG) -> Ranker:
    store = store_of([text[:MAX_CHARACTERS] for text in texts], config)
    return lambda rows, relevant: fit(store, rows, relevant).score_all(store)


def peer(texts: list[str]) -> Ranker:
    features = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95).fit_transform(texts)

    def rank(rows: np.ndarray, relevant: np.ndarray) -> np.ndarray:
        weights = np.where(relevant, 1, relevant.sum() / (9.8 * (~relevant).sum()))
        machine = LinearSVC(C=0.11, random_state=0).fit(features[rows], relevant, weights / weights.mean())
        return machine.decision_function(features)

    return rank


def reads(rank: Ranker, truth: np.ndarray, start: np.ndarray, growth: float = 0.1) -> list[int]:
    """Each batch is the share `growth` of what has been read, and at least 10."""
    read = start
    while truth[read].sum() < max(RECALLS) * truth.sum():
        order = np.argsort(-rank(read, truth[read]), kind="stable")
        read = np.append(read, order[~np.isin(order, read)][: max(10, int(len(read) * growth))])
    return [int(np.searchsorted(truth[read].cumsum(), recall * truth.sum())) + 1 for recall in RECALLS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+", help="shuffled JSON Lines with `text` and `labels`")
    parser.add_argument("--skip", type=int, default=0)
    parser.add_argument("--documents", type=int, default=6000)
    parser.add_argument("--tasks", type=int, default=8, help="for each corpus")
    arguments = parser.parse_args()
    rng, ratios = np.random.default_rng(0), []
    for path in arguments.corpora:
        documents = read_corpus(path, arguments.skip, arguments.documents)
        texts = [each["text"] for each in documents]
        rankers = ours(texts), peer(texts)
        for label, truth in tasks(documents, arguments.tasks, FEWEST_RELEVANT, 0.2):
            start = np.array([rng.choice(np.flatnonzero(side)) for side in (truth, ~truth)])
            mine, theirs = (reads(rank, truth, start) for rank in rankers)
            ratios.append(np.divide(mine, theirs))
            print(f"{path.name:26}{label[:36]:38}{truth.sum():4} relevant: {mine}, peer {theirs}", flush=True)
    print(f"{len(ratios)} tasks; reads over the peer's: {gmean(ratios).round(3)}")


if __name__ == "__main__":
    main()
