"""What a selected label is worth: the random labels that train as good a classifier, over the labels used.

python -m benchmarks.worth CORPUS.jsonl.gz ... [--methods coverage kmeans] [--splits 3]

A corpus is JSON Lines with `text` and `labels`, a list of the categories that the document is in.
Selectors see the texts of 80% of it, at most 4,800. Classifiers trained on the picks are scored on the rest.
"""

import argparse
import gzip
import json
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from labelplan.features.selections.catalog import METHODS
from labelplan_worker.ml.features import Fit, Task
from labelplan_worker.ml.representations import lsa
from labelplan_worker.ml.selectors import select

BUDGETS = (50, 100, 200, 400)
RANDOM_DRAWS = 8
MAX_POOL = 4800


class Corpus:
    def __init__(self, path: Path, limit: int) -> None:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            documents = [json.loads(line) for line in islice(lines, limit)]
        self.name = path.name.split(".")[0]
        self.texts = [document["text"] for document in documents]
        self.words = np.array([len(text.split()) for text in self.texts])
        tally, total = Counter(name for each in documents for name in each["labels"]), len(documents)
        names = [
            name for name, count in tally.most_common(25) if max(40, 0.01 * total) <= count < 0.6 * total
        ]
        self.labels = np.array([[name in each["labels"] for name in names] for each in documents], np.float32)
        heads = [text[:20_000] for text in self.texts]
        phrases = CountVectorizer(ngram_range=(1, 3), stop_words="english", min_df=max(2, total // 1000))
        self.phrases = phrases.fit_transform(heads).astype(np.float32)
        self.terms = TfidfVectorizer(sublinear_tf=True, min_df=2, dtype=np.float32).fit_transform(heads)
        self.cosines = (self.terms @ self.terms.T).toarray()

    def quality(self, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        """AUC and average precision of multinomial naive Bayes, then of ridge regression on TF-IDF."""
        labels, phrases = self.labels[train], self.phrases[train].T
        positive, negative = (phrases @ side + 0.1 for side in (labels, 1 - labels))
        evidence = np.log(positive / negative * negative.sum(0) / positive.sum(0)) * labels.any(0)
        factor = cho_factor(self.cosines[np.ix_(train, train)] + np.eye(len(train), dtype=np.float32) / 2)
        weights = self.terms[train].T @ cho_solve(factor, labels - labels.mean(0))
        both = self.phrases[test] @ evidence, self.terms[test] @ weights
        return np.concatenate([ranking_quality(scores, self.labels[test]) for scores in both])


def ranking_quality(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Means over the categories. Ties fall in the documents' order, which is random."""
    measures = []
    for column in np.flatnonzero(labels.any(0)):
        ranks = 1 + np.flatnonzero(labels[np.argsort(-scores[:, column], kind="stable"), column])
        found = 1 + np.arange(len(ranks))
        measures.append([1 - (ranks - found).mean() / (len(labels) - len(ranks)), (found / ranks).mean()])
    return np.mean(measures, axis=0)


class Split:
    """A pool to pick from, test documents, and how well random picks do on them."""

    def __init__(self, corpus: Corpus, seed: int) -> None:
        rng, count = np.random.default_rng([1, seed]), len(corpus.texts)
        pool_size = min(count - count // 5, MAX_POOL)
        self.corpus, self.seed = corpus, seed
        self.test, self.pool = np.split(rng.permutation(count), [count - pool_size])
        self.budgets = [*BUDGETS, pool_size // 4]
        self.ladder = np.geomspace(12, 0.6 * pool_size, 9).astype(int)
        draws = (rng.permutation(self.pool) for _ in range(RANDOM_DRAWS))
        qualities = [[corpus.quality(draw[:size], self.test) for size in self.ladder] for draw in draws]
        self.by_chance = np.mean(qualities, axis=0)
        self.distinct = np.array([*{corpus.texts[row]: row for row in self.pool}.values()])
        self.features = lsa.represent([corpus.texts[row] for row in self.distinct], Fit())

    def picks(self, method: str) -> list[np.ndarray]:
        if METHODS[method].nested:
            return self.starts(select(method, self.features, Task(max(self.budgets), self.seed)))
        return [self.distinct[select(method, self.features, Task(size, self.seed))] for size in self.budgets]

    def starts(self, picked: np.ndarray) -> list[np.ndarray]:
        return [self.distinct[picked[:size]] for size in self.budgets]


def figures(splits: Sequence[Split], picks: Sequence[list[np.ndarray]]) -> np.ndarray:
    """Worth at the small budgets and at a quarter of the pool, and two ratios of length, for one corpus."""
    corpus, budgets, ladder = splits[0].corpus, splits[0].budgets, splits[0].ladder
    qualities, lengths = [], []
    for split, by_budget in zip(splits, picks, strict=True):
        qualities.append([corpus.quality(rows, split.test) for rows in by_budget])
        for rows in by_budget[:-1]:
            both = corpus.words.clip(max=500), corpus.words
            lengths.append([words[rows].mean() / words[split.pool].mean() for words in both])
    curves = np.maximum.accumulate(np.mean([split.by_chance for split in splits], axis=0))
    pairs = zip(np.mean(qualities, axis=0).T, curves.T, strict=True)
    matching = [np.interp(ours, curve, np.log(ladder)) for ours, curve in pairs]
    logs = np.mean(matching, axis=0) - np.log(budgets)
    return np.array([*np.exp([logs[:-1].mean(), logs[-1]]), *np.mean(lengths, axis=0)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--methods", nargs="+", default=["coverage"], choices=sorted({*METHODS} - {"random"}))
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--documents", type=int, default=6000, help="how many to read of each corpus")
    arguments = parser.parse_args()

    def show(corpus: str, method: str, values: np.ndarray) -> None:
        print(f"{corpus:20}{method:20}" + "".join(f"{figure:10.2f}" for figure in values), flush=True)

    print(" " * 40 + "".join(f"{title:>10}" for title in ("50 to 400", "a quarter", "length", "uncapped")))
    results = []
    for path in arguments.corpora:
        corpus = Corpus(path, arguments.documents)
        splits = [Split(corpus, seed) for seed in range(arguments.splits)]
        results.append(
            {name: figures(splits, [each.picks(name) for each in splits]) for name in arguments.methods}
        )
        for method, values in results[-1].items():
            show(corpus.name, method, values)
    for method in arguments.methods:
        show("geometric mean", method, np.exp(np.mean([np.log(each[method]) for each in results], axis=0)))


if __name__ == "__main__":
    main()
